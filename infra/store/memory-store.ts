import { byText } from '../../core/collections';
import { readEach } from './batches';
import type { Store } from './store';

/** Holds a run's uploads while it is only being checked, so that a refused run leaves nothing behind. */
export class MemoryStore implements Store {
  private readonly values = new Map<string, Buffer>();

  get(key: string): Promise<Buffer | undefined> {
    return Promise.resolve(this.values.get(key));
  }

  putIfAbsent(key: string, value: Buffer): Promise<boolean> {
    const absent = !this.values.has(key);
    if (absent) this.values.set(key, value);
    return Promise.resolve(absent);
  }

  list(folder: string): Promise<string[]> {
    const prefix = folder && `${folder}/`;
    const inside = [...this.values.keys()].filter((key) => key.startsWith(prefix));
    return Promise.resolve(
      [...new Set(inside.map((key) => key.slice(prefix.length).replace(/\/.*/, '')))].sort(byText),
    );
  }

  delete(key: string): Promise<void> {
    this.values.delete(key);
    return Promise.resolve();
  }

  async copyTo(store: Store): Promise<void> {
    await readEach([...this.values], ([key, value]) => store.putIfAbsent(key, value));
  }
}
