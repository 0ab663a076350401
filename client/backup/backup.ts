import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, InputError, messageOf, OperationError } from '../../core/errors';
import { BackupFile, UnsoundBackupError } from '../../infra/backup/backup-file';
import { checkContents, type BackupContents } from '../../infra/backup/check-contents';
import { findKey } from '../../infra/backup/lasting-keys';
import { snapshotOf } from '../../infra/backup/snapshot';
import { writeBackup } from '../../infra/backup/write-backup';
import { setting } from '../../infra/host/settings';
import { keyFilePath } from '../../infra/keys/key-files';
import { openKeyring } from '../../infra/keys/keyring';
import { environmentOf, type RatchetOptions } from '../environment';

export interface BackupReport extends BackupContents {
  file: string;
  /** The keyring, without which the file can't be restored. */
  keyring: string;
}

/** Writes every tenant's data to a new file, which appears only once it has passed the checks of a restore. */
export async function backUp(target: string, options: RatchetOptions = {}): Promise<BackupReport> {
  requireDirectAccess('backup');
  const { store, say } = environmentOf(options);
  const [file, keyringFile] = [resolve(target), keyFilePath('backups')];
  if (existsSync(file)) throw taken(file);
  if ((await findKey(store)) === undefined)
    throw new InputError('the store is empty. Check RATCHET_HOME or RATCHET_STORE.');
  const hadKeyring = existsSync(keyringFile);
  const keyring = await openKeyring('backups', { create: true });
  if (!hadKeyring)
    say(`Made the keyring ${keyringFile}. A restore needs it, so keep a copy, apart from the backups.`);

  const staged = join(dirname(file), `.${basename(file)}.${randomUUID().slice(0, 8)}.partial`);
  try {
    await writeBackup(staged, snapshotOf(store, say), keyring);
    const written = await BackupFile.open(staged, keyring);
    const contents = await checkContents(written).finally(() => written.close());
    await publish(staged, file);
    return { file, keyring: keyringFile, ...contents };
  } catch (error) {
    if (error instanceof UnsoundBackupError)
      throw new OperationError(`no backup was made, since it could not be restored: ${error.message}`);
    // Only the file system's errors have a code: the store's are outages.
    if (codeOf(error) === undefined) throw error;
    throw new InputError(`${file} can't be written (${codeOf(error) ?? messageOf(error)})`);
  } finally {
    await rm(staged, { force: true }).catch(() => undefined);
  }
}

/** A link never replaces a file. Some removable and network drives have no links. */
async function publish(staged: string, file: string): Promise<void> {
  try {
    await link(staged, file);
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || existsSync(file)) throw taken(file);
    await rename(staged, file);
  }
}

function taken(file: string): InputError {
  return new InputError(`${file} exists, and a backup overwrites nothing. Name a new file.`);
}

/** A token reaches one tenant, and the local store must not be mistaken for the cluster's. */
export function requireDirectAccess(command: string): void {
  if (setting('RATCHET_URL') === undefined) return;
  throw new InputError(
    `"${command}" needs the store itself, which the API does not give. Unset RATCHET_URL, and set RATCHET_STORE and the store's credentials.`,
  );
}
