import { byText, mapValues, own } from '../collections';
import { required } from '../errors';
import { strategies } from '../strategies';
import type { Contents, Declaration } from './artifact';

/** Replaces the value of one key of one artifact. Each strategy says what its keys are. */
export interface Edit {
  artifact: string;
  key: string;
  /** What the key held when the edit was proposed; null if it was absent. */
  before: string | null;
  /** Null deletes the key. */
  after: string | null;
}

export interface Diff {
  edits: Edit[];
  /** The edits change a contract that other artifacts may rely on. */
  breaking: boolean;
}

export type Declarations = Record<string, Pick<Declaration, 'strategy'>>;

function slotOf(edit: Edit): string {
  return `${edit.artifact}/${edit.key}`;
}

export function touchedBy(diff: Diff): string[] {
  return [...new Set(diff.edits.map((edit) => edit.artifact))].sort(byText);
}

export function applyDiff(contents: Contents, diff: Diff, declarations: Declarations): Contents {
  return mapValues(contents, (content, id) => {
    const strategy = strategies[required(own(declarations, id), `declaration of ${id}`).strategy];
    const edits = diff.edits.filter((edit) => edit.artifact === id);
    return edits.length === 0 ? content : strategy.apply(content, edits);
  });
}

/** What the edit's key holds now. */
export function currentValue(contents: Contents, edit: Edit, declarations: Declarations): string | null {
  const { strategy } = required(own(declarations, edit.artifact), `declaration of ${edit.artifact}`);
  return strategies[strategy].read(required(own(contents, edit.artifact), edit.artifact), edit.key);
}

/** The keys to which two diffs give different values. */
export function contestedSlots(a: Diff, b: Diff): string[] {
  const values = new Map(a.edits.map((edit) => [slotOf(edit), edit.after]));
  return b.edits
    .filter((edit) => values.has(slotOf(edit)) && values.get(slotOf(edit)) !== edit.after)
    .map(slotOf);
}

/** The union of diffs, in key order so that arrival order leaves no trace. On a shared key the first wins. */
export function fuse(diffs: readonly Diff[]): Diff {
  const edits = new Map<string, Edit>();
  for (const edit of diffs.flatMap((diff) => diff.edits)) {
    if (!edits.has(slotOf(edit))) edits.set(slotOf(edit), edit);
  }
  return {
    edits: [...edits.values()].sort((a, b) => byText(slotOf(a), slotOf(b))),
    breaking: diffs.some((diff) => diff.breaking),
  };
}

/** Whether a key that the diff rewrites has been rewritten since it was proposed. */
export function overwrites(contents: Contents, diff: Diff, declarations: Declarations): boolean {
  return diff.edits.some((edit) => currentValue(contents, edit, declarations) !== edit.before);
}
