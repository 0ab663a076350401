import { lstat, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { byText } from '../../core/collections';
import type { Hash } from '../../core/names';
import type { Archive } from '../store/archive';

export interface FileEntry {
  content: Buffer;
  executable: boolean;
}

/** Regular files by relative, "/"-separated path. Links are never part of one, so nothing in it leads out. */
export type FileTree = Map<string, FileEntry>;

export type Manifest = Record<string, { blob: Hash; executable: boolean }>;

export async function storeFiles(archive: Archive, tree: FileTree): Promise<Manifest> {
  const entries: [string, Manifest[string]][] = [];
  for (const [path, { content, executable }] of [...tree].sort(([a], [b]) => byText(a, b))) {
    entries.push([path, { blob: await archive.putBlob(content), executable }]);
  }
  return Object.fromEntries(entries);
}

export async function loadFiles(archive: Archive, manifest: Manifest): Promise<FileTree> {
  const tree: FileTree = new Map();
  for (const [path, { blob, executable }] of Object.entries(manifest)) {
    tree.set(path, { content: await archive.blob(blob), executable });
  }
  return tree;
}

export interface ReadLimits {
  bytes: number;
  files: number;
  skip?: (path: string) => boolean;
}

/** Reads a file or a folder as `name`, skipping links. Undefined if it is over a limit. */
export async function readTree(
  source: string,
  name: string,
  limits: ReadLimits,
): Promise<FileTree | undefined> {
  const tree: FileTree = new Map();
  let bytes = 0;
  const visit = async (from: string, path: string): Promise<boolean> => {
    if (path !== name && limits.skip?.(path)) return true;
    const found = await lstat(from);
    if (found.isDirectory()) {
      for (const child of await readdir(from)) {
        if (!(await visit(join(from, child), path === '' ? child : `${path}/${child}`))) return false;
      }
    } else if (found.isFile()) {
      bytes += found.size;
      if (bytes > limits.bytes || tree.size >= limits.files) return false;
      tree.set(path, { content: await readFile(from), executable: (found.mode & 0o100) !== 0 });
    }
    return true;
  };
  return (await visit(source, name)) ? tree : undefined;
}

/** Only for a folder that was just made, in which no link can be waiting. */
export async function writeTree(folder: string, tree: FileTree): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [path, { content, executable }] of tree) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode: executable ? 0o755 : 0o644 });
  }
}
