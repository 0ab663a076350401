import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { confined, FILE, FOLDER, LINK, typeOf, type FileTree } from './file-tree';

const TYPES: Partial<Record<string, number>> = { file: FILE, directory: FOLDER, symlink: LINK };

export function packTar(tree: FileTree): Promise<Buffer> {
  const tar = pack();
  // Links go last, so that nothing is ever written through one.
  const entries = [...tree].sort(([, a], [, b]) => Number(typeOf(a) === LINK) - Number(typeOf(b) === LINK));
  for (const [name, entry] of entries) {
    const mode = entry.mode & 0o777;
    if (typeOf(entry) === LINK) tar.entry({ name, type: 'symlink', linkname: entry.content.toString() });
    else if (typeOf(entry) === FOLDER) tar.entry({ name, type: 'directory', mode: mode | 0o700 });
    else tar.entry({ name, mode: mode | 0o400 }, entry.content);
  }
  tar.finalize();
  return buffer(tar);
}

/** The archive comes from inside a sandbox, so no name or link in it is trusted. Undefined past `mostEntries`. */
export async function unpackTar(archive: Buffer, mostEntries: number): Promise<FileTree | undefined> {
  const tar = extract();
  const tree: FileTree = new Map();
  const pathOf = (name: string): string => name.replace(/^\.\/|\/$/g, '');
  tar.end(archive);
  for await (const entry of tar) {
    const { name, type, mode, linkname } = entry.header;
    const path = pathOf(name);
    const content = await buffer(entry);
    const kind = TYPES[type];
    if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part))) continue;
    const twin = type === 'link' ? tree.get(pathOf(linkname)) : undefined;
    if (twin) tree.set(path, twin);
    else if (kind !== undefined)
      tree.set(path, {
        mode: kind | (mode & 0o777),
        content: kind === LINK ? Buffer.from(linkname) : content,
      });
    if (tree.size > mostEntries) return undefined;
  }
  return confined(tree);
}
