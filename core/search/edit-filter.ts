import type { SearchMemory } from './exploration';

/** A good edit can fail a screen by chance, so one that is proposed again gets a few more. */
const MOST_SCREENS = 4;
const EDITS_REMEMBERED = 1000;

/** Refuses duplicates before they cost a screen. */
export class EditFilter {
  private readonly screened: Map<string, number>;
  private readonly inScreen = new Set<string>();
  private blocked = new Set<string>();

  constructor(screened: SearchMemory['screened']) {
    this.screened = new Map(screened);
  }

  block(edits: readonly string[]): void {
    this.blocked = new Set(edits);
  }

  /** An admitted edit must be released when its screen ends. */
  admit(edit: string): boolean {
    const times = this.screened.get(edit) ?? 0;
    if (times >= MOST_SCREENS || this.inScreen.has(edit) || this.blocked.has(edit)) return false;
    this.inScreen.add(edit);
    this.screened.delete(edit);
    this.screened.set(edit, times + 1);
    for (const oldest of this.screened.keys()) {
      if (this.screened.size <= EDITS_REMEMBERED) break;
      this.screened.delete(oldest);
    }
    return true;
  }

  release(edit: string, filed: boolean): void {
    this.inScreen.delete(edit);
    if (filed) this.blocked.add(edit);
  }

  toMemory(): SearchMemory['screened'] {
    return [...this.screened];
  }
}
