import { basename } from 'node:path';
import { unzipSync } from 'fflate';
import { InputError, messageOf } from '../../core/errors';
import { isWithin, safePath } from '../../core/files/paths';
import { fileOf, movedUnder, overlay, type FileTree } from '../sandbox/file-tree';
import { readTree } from '../sandbox/host-files';

/** Each job gets a copy, in memory. */
const LIMITS = { megabytes: 128, files: 10_000 };

/** A folder, or one file, as programs find it in ./input. A zip file becomes a folder of its name. */
export async function readDataFolder(
  path: string,
  skip: (inside: string) => boolean,
  onLink: (path: string) => void,
): Promise<FileTree> {
  const read = await readTree(path, { ...LIMITS, skip, onLink });
  const files = read.has('') ? movedUnder(basename(path), read) : read;
  const left = { bytes: LIMITS.megabytes * 1024 * 1024, files: LIMITS.files };
  const take = (bytes: number): void => {
    if ((left.bytes -= bytes) < 0 || --left.files < 0)
      throw new InputError(
        `${path} is over the limit of ${LIMITS.megabytes} MB or ${LIMITS.files} files once it is unpacked`,
      );
  };
  const zips = [...files].filter(([name]) => /\.zip$/i.test(name));
  for (const [name] of zips) files.delete(name);
  for (const { content } of files.values()) take(content.length);
  const unpacked = overlay(...zips.map(([name, { content }]) => unzip(name, content, take)), files);
  if (unpacked.size === 0) throw new InputError(`${path} has no files`);
  return unpacked;
}

function unzip(name: string, content: Buffer, take: (bytes: number) => void): FileTree {
  const admit = (entry: { name: string; originalSize: number }): boolean => {
    if (/\/$|(^|\/)(__MACOSX\/|\.DS_Store$)/.test(entry.name)) return false;
    take(entry.originalSize);
    return true;
  };
  let entries: [string, Uint8Array][];
  try {
    entries = Object.entries(unzipSync(content, { filter: admit }));
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`${name} can't be unpacked: ${messageOf(error)}`);
  }
  const folder = name.slice(0, -'.zip'.length);
  // An archive that holds only a file or folder of its own name needs no folder around it.
  const isWrapped = entries.every(([inside]) => isWithin(inside, basename(folder)));
  const tree: FileTree = new Map();
  for (const [inside, bytes] of entries) {
    const safe = safePath(inside);
    if (safe === undefined)
      throw new InputError(`${name} holds ${JSON.stringify(inside)}, which is not a path inside it`);
    tree.set(
      isWrapped ? folder + safe.slice(basename(folder).length) : `${folder}/${safe}`,
      fileOf(Buffer.from(bytes)),
    );
  }
  return tree;
}
