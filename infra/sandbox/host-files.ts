// Between the user's disk, file trees and `file-tree` artifacts.
import { isUtf8 } from 'node:buffer';
import { lstat, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { mapValuesAsync } from '../../core/collections';
import { InputError, messageOf } from '../../core/errors';
import { contentOf, folderIn, MOST_EDITABLE_CHARS } from '../../core/files/folder';
import { globMatcher, under } from '../../core/files/paths';
import { aboutToRead } from '../host/file-access';
import type { Archive } from '../store/archive';
import { fileOf, type FileTree } from './file-tree';

/** Keys, caches and what file managers leave. None of it goes into a sandbox. */
const isClutter = globMatcher([
  '.git',
  '.hg',
  '.ratchet',
  '.env',
  '.env.*',
  '__pycache__',
  '.pytest_cache',
  '.DS_Store',
  'Thumbs.db',
]);

export interface ReadOptions {
  megabytes: number;
  files: number;
  skip?: (path: string) => boolean;
  onLink?: (path: string) => void;
}

/** A folder's files, or one file under the empty path. It may be a link itself, but links inside are never followed. */
export async function readTree(source: string, options: ReadOptions): Promise<FileTree> {
  const tree: FileTree = new Map();
  let bytes = 0;
  const visit = async (path: string): Promise<void> => {
    if (path !== '' && (isClutter(path) || options.skip?.(path))) return;
    if (path === '') aboutToRead(source);
    const found = await (path === '' ? stat : lstat)(join(source, path));
    // What a link leads to is not read, and so must not be uploaded either.
    if (found.isSymbolicLink()) return options.onLink?.(join(source, path));
    aboutToRead(join(source, path));
    if (found.isDirectory())
      for (const child of await readdir(join(source, path))) await visit(under(path, child));
    if (!found.isFile()) return;
    if ((bytes += found.size) > options.megabytes * 1024 * 1024 || tree.size >= options.files) {
      throw new InputError(
        `${source} is over the limit of ${options.megabytes} MB or ${options.files} files`,
      );
    }
    tree.set(path, fileOf(await readFile(join(source, path)), found.mode));
  };
  await visit('').catch((error: unknown) => {
    throw error instanceof InputError
      ? error
      : new InputError(`${source} can't be read: ${messageOf(error)}`);
  });
  return tree;
}

export function isText(content: Buffer): boolean {
  return isUtf8(content) && !content.includes(0);
}

export async function packFolder(archive: Archive, tree: FileTree): Promise<string> {
  const folder = await mapValuesAsync(Object.fromEntries(tree), async ({ content, mode }) => ({
    mode: mode & 0o777,
    ...(isText(content) && content.toString().length <= MOST_EDITABLE_CHARS
      ? { text: content.toString() }
      : { blob: await archive.putBlob(content) }),
  }));
  return contentOf(folder);
}

/** The one way from a `file-tree` artifact to bytes, so that what is exported is what was scored. */
export async function unpackFolder(archive: Archive, content: string): Promise<FileTree> {
  const files = await mapValuesAsync(folderIn(content), async (file) =>
    fileOf('text' in file ? file.text : await archive.blob(file.blob), file.mode),
  );
  return new Map(Object.entries(files));
}
