import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors';
import { withFolderLock } from '../host/locks';
import {
  keyFilePath,
  keysFolder,
  readKeyFile,
  unwritable,
  withNewKey,
  writeKeyFile,
  type KeyFile,
  type KeyUse,
} from './key-files';

/** A keyring without its secrets. */
export interface KeyringOutline {
  use: KeyUse;
  path: string;
  /** Oldest first. Empty if there is no such keyring yet. */
  keys: { id: string; createdAt: string; active: boolean }[];
}

export async function outlineKeyring(use: KeyUse): Promise<KeyringOutline> {
  return outline(use, await readKeyFile(use));
}

/** Adds a key that signs from now on. The earlier ones still verify. */
export async function rotateKey(use: KeyUse): Promise<KeyringOutline> {
  const first = withNewKey();
  return (await writeKeyFile(use, first)) ? outline(use, first) : change(use, withNewKey);
}

/** Removes a key for good: nothing that it signed verifies any more. */
export function retireKey(use: KeyUse, keyId: string): Promise<KeyringOutline> {
  return change(use, (file) => {
    const ids = file?.keys.map(({ id }) => id) ?? [];
    if (!file || !ids.includes(keyId))
      throw new InputError(`${keyFilePath(use)} has no key "${keyId}". It has: ${ids.join(', ') || 'none'}.`);
    if (file.active === keyId)
      throw new InputError(`${keyId} is the active key. Run "ratchet keys rotate ${use}" first.`);
    return { ...file, keys: file.keys.filter(({ id }) => id !== keyId) };
  });
}

/** Under a lock, or one of two rotations would lose a key that may have signed something already. */
async function change(use: KeyUse, edit: (file?: KeyFile) => KeyFile): Promise<KeyringOutline> {
  const lock = join(keysFolder(), '.changing');
  await mkdir(lock, { recursive: true, mode: 0o700 }).catch((error: unknown) =>
    Promise.reject(unwritable(use, error)),
  );
  return withFolderLock(lock, async () => {
    const file = edit(await readKeyFile(use));
    await writeKeyFile(use, file, { replaces: true });
    return outline(use, file);
  });
}

function outline(use: KeyUse, file: KeyFile | undefined): KeyringOutline {
  const keys = file?.keys.map(({ id, createdAt }) => ({ id, createdAt, active: id === file.active }));
  return { use, path: keyFilePath(use), keys: keys ?? [] };
}
