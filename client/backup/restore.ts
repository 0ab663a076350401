import { resolve } from 'node:path';
import { chunk } from 'es-toolkit/array';
import { InputError, OperationError, required } from '../../core/errors';
import { BackupFile, UnsoundBackupError } from '../../infra/backup/backup-file';
import { checkContents, type BackupContents } from '../../infra/backup/check-contents';
import { findKey } from '../../infra/backup/lasting-keys';
import { halfRestored, placeMarker, readMarker, removeMarker } from '../../infra/backup/restore-marker';
import { OBJECTS_AT_ONCE } from '../../infra/backup/snapshot';
import { setting } from '../../infra/host/settings';
import { openKeyring } from '../../infra/keys/keyring';
import { RunRecords } from '../../infra/runs/run-records';
import { Archive } from '../../infra/store/archive';
import type { Store } from '../../infra/store/store';
import { createHome, siteOf, type RatchetOptions } from '../environment';
import { hasFinished } from '../runs/listing';
import { requireDirectAccess } from './backup';
import { clearWorkflows } from './stale-workflows';

export interface RestoreReport extends BackupContents {
  file: string;
  /** It finished a restore that had been cut off. */
  resumed: boolean;
  /** They wait for `run` or `resume`. */
  unfinishedRuns: { tenant: string; id: string }[];
}

/** Fills an empty store from a backup, all of which is checked first. If it is cut off, the same call goes on. */
export async function restoreFrom(source: string, options: RatchetOptions = {}): Promise<RestoreReport> {
  requireDirectAccess('restore');
  const [file, site] = [resolve(source), siteOf(options)];
  const keyring = await openKeyring('backups', { create: false });
  let backup: BackupFile | undefined;
  try {
    backup = await BackupFile.open(file, keyring);
    const contents = await checkContents(backup);
    const unfinishedRuns = await unfinishedRunsIn(backup);
    const resumed = await checkTarget(site.store, backup);
    await clearWorkflows(site);
    if ((options.store ?? setting('RATCHET_STORE')) === undefined) createHome(site);
    await fill(site.store, backup);
    return { file, ...contents, resumed, unfinishedRuns };
  } catch (error) {
    if (!(error instanceof UnsoundBackupError)) throw error;
    throw new InputError(`nothing was restored from ${file}: ${error.message}`);
  } finally {
    await backup?.close();
  }
}

/** True if the store holds part of this very backup, and false if it is empty. */
async function checkTarget(store: Store, backup: BackupFile): Promise<boolean> {
  const marker = await readMarker(store);
  if (marker && marker.backup !== backup.origin.id) throw halfRestored(marker);
  const stranger = await findKey(store, (key) => marker !== undefined && backup.objects.has(key));
  if (stranger === undefined) return marker !== undefined;
  throw new InputError(
    `the store is not empty: it holds ${stranger}. Set RATCHET_HOME or RATCHET_STORE to a new place. If only Temporal's data were lost, no restore is needed.`,
  );
}

async function fill(store: Store, backup: BackupFile): Promise<void> {
  const { id, createdAt } = backup.origin;
  const marker = await placeMarker(store, { backup: id, createdAt });
  if (marker.backup !== id) throw halfRestored(marker);
  const copy = async (key: string): Promise<void> => {
    const value = required(await backup.get(key), key);
    if (!(await store.putIfAbsent(key, value)) && !(await store.get(key))?.equals(value))
      throw intrusion(key);
  };
  for (const keys of chunk([...backup.objects.keys()], OBJECTS_AT_ONCE)) {
    // No write may outlast a failed restore.
    for (const outcome of await Promise.allSettled(keys.map(copy)))
      if (outcome.status === 'rejected') throw outcome.reason;
  }
  const stranger = await findKey(store, (key) => backup.objects.has(key));
  if (stranger !== undefined) throw intrusion(stranger);
  await removeMarker(store);
}

function intrusion(key: string): OperationError {
  return new OperationError(
    `something else wrote ${key} during the restore. Stop whatever uses the store, empty it, and restore again.`,
  );
}

async function unfinishedRunsIn(store: Store): Promise<RestoreReport['unfinishedRuns']> {
  const runs = [];
  for (const tenant of await store.list('')) {
    const archive = new Archive(store, tenant);
    for (const { id } of await RunRecords.allSpecs(archive))
      if (!(await hasFinished(archive, id))) runs.push({ tenant, id });
  }
  return runs;
}
