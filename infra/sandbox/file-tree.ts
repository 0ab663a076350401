import { constants } from 'node:fs';
import { posix } from 'node:path';
import { byText } from '../../core/collections';
import { foldersAbove, under } from '../../core/files/paths';
import type { Hash } from '../../core/names';
import type { Archive } from '../store/archive';

export const { S_IFREG: FILE, S_IFDIR: FOLDER, S_IFLNK: LINK } = constants;

export interface FileEntry {
  /** Its type and permissions, as `stat` gives them. */
  mode: number;
  /** A link's is its target, and a folder's is empty. */
  content: Buffer;
}

/** Entries by relative, "/"-separated path. Nothing in one leads out of it. */
export type FileTree = Map<string, FileEntry>;

export type Manifest = Record<string, { blob: Hash; mode: number }>;

export function typeOf({ mode }: Pick<FileEntry, 'mode'>): number {
  return mode & constants.S_IFMT;
}

export function fileOf(content: string | Buffer, permissions = 0o644): FileEntry {
  return {
    mode: FILE | (permissions & 0o777),
    content: typeof content === 'string' ? Buffer.from(content) : content,
  };
}

export function movedUnder(folder: string, tree: FileTree): FileTree {
  return new Map([...tree].map(([path, entry]) => [under(folder, path), entry]));
}

/** Later trees win, also where one has a folder and the other a file or a link. */
export function overlay(...trees: FileTree[]): FileTree {
  return trees.reduce((below, above) => {
    const folders = new Set([...above.keys()].flatMap(foldersAbove));
    const isCovered = (path: string, entry: FileEntry): boolean =>
      (folders.has(path) && typeOf(entry) !== FOLDER) ||
      foldersAbove(path).some((folder) => above.has(folder) && typeOf(above.get(folder) ?? entry) !== FOLDER);
    return new Map([...[...below].filter(([path, entry]) => !isCovered(path, entry)), ...above]);
  }, new Map<string, FileEntry>());
}

/** Keeps a link only if it names a file or folder of the same tree directly, and nothing that lies behind a link. */
export function confined(tree: FileTree): FileTree {
  const isFolder = (path: string): boolean => typeOf(tree.get(path) ?? { mode: FOLDER }) === FOLDER;
  const reachable = new Map([...tree].filter(([path]) => foldersAbove(path).every(isFolder)));
  const kept: FileTree = new Map();
  for (const [path, entry] of reachable) {
    if (typeOf(entry) !== LINK) {
      kept.set(path, entry);
      continue;
    }
    const target = posix.normalize(entry.content.toString()).replace(/\/$/, '');
    const found = posix.isAbsolute(target)
      ? undefined
      : reachable.get(posix.join(posix.dirname(path), target));
    if (found && typeOf(found) !== LINK) kept.set(path, { ...entry, content: Buffer.from(target) });
  }
  return kept;
}

/** Returns the hash of the tree's manifest. Unchanged files are stored once. */
export async function storeFiles(archive: Archive, tree: FileTree): Promise<Hash> {
  const entries: [string, Manifest[string]][] = [];
  for (const [path, { content, mode }] of [...tree].sort(([a], [b]) => byText(a, b))) {
    entries.push([path, { blob: await archive.putBlob(content), mode }]);
  }
  return archive.putValue(Object.fromEntries(entries));
}

export async function loadFiles(archive: Archive, manifest: Hash | undefined): Promise<FileTree> {
  const tree: FileTree = new Map();
  const entries = manifest === undefined ? [] : Object.entries(await archive.value<Manifest>(manifest));
  for (const [path, { blob, mode }] of entries) tree.set(path, { content: await archive.blob(blob), mode });
  return tree;
}
