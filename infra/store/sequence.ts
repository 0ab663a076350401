import type { Archive } from './archive';

export function numbered(number: number): string {
  return String(number).padStart(10, '0');
}

/** Records numbered from 1 without gaps. */
export class Sequence<T> {
  constructor(
    private readonly archive: Archive,
    private readonly folder: string,
  ) {}

  read(number: number): Promise<T | undefined> {
    return this.archive.read<T>(`${this.folder}/${numbered(number)}`);
  }

  createOrAdopt(number: number, value: T): Promise<T> {
    return this.archive.createOrAdopt(`${this.folder}/${numbered(number)}`, value);
  }

  /** Found by doubling and halving, so that it takes a few reads however long the sequence is. */
  async last(): Promise<{ number: number; value: T } | undefined> {
    let found: { number: number; value: T } | undefined;
    let missing = Infinity;
    while ((found?.number ?? 0) + 1 < missing) {
      const known = found?.number ?? 0;
      const number = missing === Infinity ? Math.max(1, 2 * known) : Math.floor((known + missing) / 2);
      const value = await this.read(number);
      if (value === undefined) missing = number;
      else found = { number, value };
    }
    return found;
  }

  async *after(number: number): AsyncGenerator<T> {
    for (let next = number + 1; ; next++) {
      const value = await this.read(next);
      if (value === undefined) return;
      yield value;
    }
  }

  /** The numbers that are really there, which `verify` compares with those that should be. */
  async numbers(): Promise<number[]> {
    return (await this.archive.list(this.folder)).map(Number);
  }
}
