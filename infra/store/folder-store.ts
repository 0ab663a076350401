import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fdatasync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { attempt } from 'es-toolkit/util';
import { byText } from '../../core/collections';
import { codeOf, messageOf, OutageError } from '../../core/errors';
import { partsOf, type Store } from './store';

const STAGING = '.staging';
/** No key names the root, so that it can only be listed. */
const ROOT = null;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;
const FOLDER_TRIES = 10;
const flush = promisify(fdatasync);

/**
 * A store in a local folder. A value is written aside and then hard-linked into place, which is create-only.
 * Flushing a file can take milliseconds; the other calls take less time than a trip through the thread pool.
 */
export class FolderStore implements Store {
  private swept = false;

  private readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  get(key: string): Promise<Buffer | undefined> {
    return this.attempt(key, 'ENOENT', undefined, (path) =>
      statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined,
    );
  }

  putIfAbsent(key: string, value: Buffer): Promise<boolean> {
    return this.attempt(key, 'EEXIST', false, async (path) => {
      const staged = join(this.root, STAGING, randomUUID());
      const file = inFolder(staged, () => openSync(staged, 'wx'));
      try {
        if (!this.swept) this.sweepStaging();
        writeFileSync(file, value);
        // Otherwise a power cut could leave the name in place with no content behind it.
        await flush(file);
        inFolder(path, () => linkSync(staged, path));
        return true;
      } finally {
        closeSync(file);
        unlinkSync(staged);
      }
    });
  }

  list(folder: string): Promise<string[]> {
    const namesIn = (path: string): string[] =>
      statSync(path).isDirectory()
        ? readdirSync(path)
            .filter((name) => name !== STAGING)
            .sort(byText)
        : [];
    return this.attempt(folder === '' ? ROOT : folder, 'ENOENT', [], namesIn);
  }

  delete(key: string): Promise<void> {
    return this.attempt(key, 'ENOENT', undefined, (path) => {
      unlinkSync(path);
      // In S3 a folder is gone with its last key, and a deleted run's or library's name must go with it here too.
      for (let folder = dirname(path); folder !== this.root && !attempt(() => rmdirSync(folder))[0];)
        folder = dirname(folder);
    });
  }

  /** Removes what writers that were killed left behind. */
  private sweepStaging(): void {
    this.swept = true;
    for (const name of readdirSync(join(this.root, STAGING))) {
      const path = join(this.root, STAGING, name);
      const found = statSync(path, { throwIfNoEntry: false });
      if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) rmSync(path, { force: true });
    }
  }

  /** An error with the `expected` code means `fallback`; any other is an outage. */
  private async attempt<T>(
    key: string | typeof ROOT,
    expected: string,
    fallback: T,
    operation: (path: string) => T | Promise<T>,
  ): Promise<T> {
    const parts = key === ROOT ? [] : partsOf(key);
    try {
      return await operation(join(this.root, ...parts));
    } catch (error) {
      if (codeOf(error) === expected) return fallback;
      throw new OutageError(`the store at ${this.root} failed: ${messageOf(error)}`);
    }
  }
}

/** Another process may remove the folder again, for as long as it is empty. */
function inFolder<T>(path: string, make: () => T): T {
  for (let tries = 1; ; tries++) {
    try {
      if (tries > 1) mkdirSync(dirname(path), { recursive: true });
      return make();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || tries === FOLDER_TRIES) throw error;
    }
  }
}
