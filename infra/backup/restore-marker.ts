// A restore writes its marker first and removes it last, so a store that has one is not whole.
import { InputError } from '../../core/errors';
import type { Hash } from '../../core/names';
import { onceDone } from '../host/once';
import { Archive } from '../store/archive';
import type { Store } from '../store/store';

export const RESTORE_FOLDER = '@restore';
const MARKER = 'unfinished';

export interface RestoreMarker {
  /** The hash of the backup's manifest. */
  backup: Hash;
  createdAt: string;
}

export function readMarker(store: Store): Promise<RestoreMarker | undefined> {
  return new Archive(store, RESTORE_FOLDER).read(MARKER);
}

/** Returns whichever marker was placed first. */
export function placeMarker(store: Store, marker: RestoreMarker): Promise<RestoreMarker> {
  return new Archive(store, RESTORE_FOLDER).createOrAdopt(MARKER, marker);
}

export function removeMarker(store: Store): Promise<void> {
  return new Archive(store, RESTORE_FOLDER).delete(MARKER);
}

export function halfRestored({ createdAt }: RestoreMarker): InputError {
  return new InputError(
    `the store is only partly restored, from the backup made at ${createdAt}. Run "ratchet restore" with that file to finish, or empty the store.`,
  );
}

/** Looks for the marker before the first operation, and again until it has found none. */
export function refusingHalfRestored(store: Store): Store {
  const whole = onceDone(async () => {
    const marker = await readMarker(store);
    if (marker) throw halfRestored(marker);
    return store;
  });
  return {
    get: async (key) => (await whole()).get(key),
    putIfAbsent: async (key, value) => (await whole()).putIfAbsent(key, value),
    list: async (folder) => (await whole()).list(folder),
    delete: async (key) => (await whole()).delete(key),
  };
}
