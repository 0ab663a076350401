import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { memoize } from 'es-toolkit/function';
import { InputError } from '../../core/errors';
import { clipped } from '../../core/text';
import { MOST_IMAGE_BYTES, storeImage } from '../../infra/data/images';
import { readBytes } from '../../infra/data/text-file';
import type { Archive } from '../../infra/store/archive';

const MOST_BYTES_IN_ALL = 1024 * 1024 * 1024;

/**
 * Gives the URL that a task holds for an image. A web address is left for the provider to fetch. A data file may come
 * from anyone, so a path must lie in `folders`.
 */
export function imageStore(uploads: Archive, folders: string[]): (given: string) => Promise<string> {
  let total = 0;
  const bytesOf = async (given: string): Promise<Buffer> => {
    const inline = /^data:[^,]*;base64,/.exec(given);
    if (inline) return Buffer.from(given.slice(inline[0].length), 'base64');
    const name = given.replace(/^file:\/\//, '').replaceAll('\\', '/');
    const path = folders.map((folder) => resolve(folder, name)).find(existsSync);
    const where = folders.join(' or ');
    if (path === undefined)
      throw new InputError(`the image "${clipped(given, 200)}" does not exist in ${where}`);
    if (!folders.some((folder) => realpathSync(path).startsWith(`${realpathSync(folder)}/`)))
      throw new InputError(`the image "${given}" must lie inside ${where}`);
    return readBytes(path, MOST_IMAGE_BYTES);
  };
  return memoize(async (given: string) => {
    if (/^https?:\/\//.test(given) && URL.canParse(given)) return given;
    const bytes = await bytesOf(given);
    if ((total += bytes.length) > MOST_BYTES_IN_ALL)
      throw new InputError("the tasks' images come to more than the limit of 1 GB");
    return storeImage(uploads, bytes, given.startsWith('data:') ? 'its image' : given);
  });
}
