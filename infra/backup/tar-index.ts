// Finds the members of a tar file without keeping their bytes, so that each can be read by itself afterwards.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import type { Hash } from '../../core/names';

export interface Span {
  start: number;
  size: number;
}

export interface Member extends Span {
  hash: Hash;
}

const BLOCK = 512;
const TRAILER = 2 * BLOCK;

export async function readSpan(file: FileHandle, { start, size }: Span): Promise<Buffer> {
  const content = Buffer.alloc(size);
  for (let filled = 0; filled < size;) {
    const { bytesRead } = await file.read(content, filled, size - filled, start + filled);
    if (bytesRead === 0) throw new Error('it is cut short');
    filled += bytesRead;
  }
  return content;
}

/** Throws, saying why, unless the file holds only plain files of different names, and zeros between them. */
export async function indexTar(path: string, file: FileHandle): Promise<Map<string, Member>> {
  const members = new Map<string, Member>();
  const assertBlank = async (span: Span): Promise<void> => {
    if ((await readSpan(file, span)).some(Boolean)) throw new Error('it has stray bytes between its members');
  };
  const tar = extract();
  let end = 0;
  const scan = async (): Promise<void> => {
    for await (const entry of tar) {
      const { name, type, size } = entry.header;
      if (type !== 'file') throw new Error(`${name} is not a plain file`);
      if (members.has(name)) throw new Error(`it has ${name} twice`);
      const hash = createHash('sha256');
      for await (const chunk of entry) hash.update(chunk as Buffer);
      const start = entry.offset + BLOCK;
      members.set(name, { start, size, hash: hash.digest('hex') });
      end = start + Math.ceil(size / BLOCK) * BLOCK;
      await assertBlank({ start: start + size, size: end - start - size });
    }
  };
  // What the scan objects to comes first: the pipeline then only knows that it was closed.
  for (const outcome of await Promise.allSettled([scan(), pipeline(createReadStream(path), tar)]))
    if (outcome.status === 'rejected') throw outcome.reason;
  await assertBlank({ start: end, size: TRAILER });
  if ((await file.stat()).size > end + TRAILER) throw new Error('it has stray bytes after its end');
  return members;
}
