import { Ledger } from '../ledger/ledger';
import { verifyLedger } from '../ledger/verify';
import { Archive } from '../store/archive';
import { hashBytes } from '../store/hashing';
import { UnsoundBackupError, type BackupFile } from './backup-file';

export interface BackupContents {
  createdAt: string;
  /** The key that signed it. */
  keyId: string;
  tenants: string[];
  libraries: number;
  runs: number;
  objects: number;
  bytes: number;
}

const BLOB = /^[^/]+\/blobs\/[^/]+\/([\da-f]{64})$/;

/** A signature shows only that the file is what was written. This checks that what was written is sound. */
export async function checkContents(backup: BackupFile): Promise<BackupContents> {
  for (const key of backup.objects.keys()) {
    const name = BLOB.exec(key)?.[1];
    if (name !== undefined && name !== hashBytes((await backup.get(key)) ?? ''))
      throw new UnsoundBackupError(`${key} does not match its name`);
  }
  const tenants = await backup.list('');
  let [libraries, runs] = [0, 0];
  for (const tenant of tenants) {
    const archive = new Archive(backup, tenant);
    for (const name of await Ledger.names(archive)) {
      const [problem] = (await verifyLedger(new Ledger(archive, name))).problems;
      if (problem !== undefined)
        throw new UnsoundBackupError(`library ${name} of tenant ${tenant} is damaged: ${problem}`);
      libraries++;
    }
    runs += (await archive.list('runs')).length;
  }
  const { createdAt, keyId } = backup.origin;
  return { createdAt, keyId, tenants, libraries, runs, objects: backup.objects.size, bytes: backup.bytes };
}
