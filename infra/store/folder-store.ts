import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, rm, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { byText } from '../../core/collections';
import { codeOf, messageOf, OutageError } from '../../core/errors';
import type { Store } from './store';

const STAGING = '.staging';
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** A store in a local folder. A value is written aside and then hard-linked into place, which is create-only. */
export class FolderStore implements Store {
  private swept = false;

  constructor(private readonly root: string) {}

  async get(key: string): Promise<Buffer | undefined> {
    return this.unless('ENOENT', undefined, readFile(this.pathOf(key)));
  }

  async putIfAbsent(key: string, value: Buffer): Promise<boolean> {
    const [path, staged] = [this.pathOf(key), join(this.root, STAGING, randomUUID())];
    if (!this.swept) await this.sweepStaging();
    const write = async (): Promise<boolean> => {
      const file = await inFolder(staged, () => open(staged, 'wx'));
      try {
        await file.writeFile(value);
        // Otherwise a power cut could leave the name in place with no content behind it.
        await file.datasync();
      } finally {
        await file.close();
      }
      await inFolder(path, () => link(staged, path));
      return true;
    };
    try {
      return await this.unless('EEXIST', false, write());
    } finally {
      await unlink(staged).catch(() => undefined);
    }
  }

  async list(folder: string): Promise<string[]> {
    return (await this.unless('ENOENT', [], readdir(this.pathOf(folder)))).sort(byText);
  }

  async delete(key: string): Promise<void> {
    await this.unless('ENOENT', undefined, unlink(this.pathOf(key)));
  }

  private pathOf(key: string): string {
    const parts = key.split('/');
    if (parts.some((part) => part === '' || part.startsWith('.') || /[\\\0]/.test(part))) {
      throw new Error(`Invalid store key ${JSON.stringify(key)}`);
    }
    return join(this.root, ...parts);
  }

  /** Removes what writers that were killed left behind. */
  private async sweepStaging(): Promise<void> {
    this.swept = true;
    const folder = join(this.root, STAGING);
    for (const name of await readdir(folder).catch(() => [])) {
      const found = await stat(join(folder, name)).catch(() => undefined);
      if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS)
        await rm(join(folder, name), { force: true });
    }
  }

  private async unless<T>(code: string, fallback: T, operation: Promise<T>): Promise<T> {
    try {
      return await operation;
    } catch (error) {
      if (codeOf(error) === code) return fallback;
      throw new OutageError(`the store at ${this.root} failed: ${messageOf(error)}`);
    }
  }
}

async function inFolder<T>(path: string, create: () => Promise<T>): Promise<T> {
  try {
    return await create();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    await mkdir(dirname(path), { recursive: true });
    return create();
  }
}
