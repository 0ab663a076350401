import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { replaceFile } from '../../infra/host/replace-file';
import type { Release } from './release';

/** It replaces an earlier lock of the same library, and no other file. */
export async function writeLock(release: Release, file: string): Promise<string> {
  const path = resolve(file);
  try {
    const old = existsSync(path) ? parseJson(new TextDecoder().decode(readFileSync(path))) : release;
    if (!isRecord(old) || old.library !== release.library || !('record' in old))
      throw new Error(`it exists, and is no lock of library ${release.library}`);
    await replaceFile(path, `${JSON.stringify(release, null, 2)}\n`, 0o644);
  } catch (error) {
    throw new InputError(`${path} can't be written: ${messageOf(error)}`);
  }
  return path;
}
