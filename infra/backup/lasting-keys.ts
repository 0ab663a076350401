// Which of a store's keys belong in a backup: all but those that only coordinate living processes.
import { NAME_PATTERN } from '../../core/names';
import { isValidKey, type Store } from '../store/store';
import { RESTORE_FOLDER } from './restore-marker';

const PASSING = new RegExp(`^(@fleet|${RESTORE_FOLDER}|[^/]+/(claims|collections))(/|$)`);

/** A name that Ratchet could not have written, such as `.DS_Store` or `lost+found`, doesn't count. */
export function isLasting(key: string): boolean {
  const owner = key.replace(/^@|\/.*$/gs, '');
  return NAME_PATTERN.test(owner) && isValidKey(key) && !PASSING.test(key);
}

/** The full names of the keys and subfolders directly under a folder. */
export async function lastingUnder(store: Store, folder: string): Promise<string[]> {
  return (await store.list(folder)).map((name) => (folder ? `${folder}/${name}` : name)).filter(isLasting);
}

/** Any lasting key that is not expected. The folder store keeps empty folders, so a listing alone can't tell. */
export async function findKey(
  store: Store,
  isExpected: (key: string) => boolean = () => false,
  folder = '',
): Promise<string | undefined> {
  for (const key of await lastingUnder(store, folder)) {
    if (isExpected(key)) continue;
    const found = (await store.get(key)) ? key : await findKey(store, isExpected, key);
    if (found !== undefined) return found;
  }
  return undefined;
}
