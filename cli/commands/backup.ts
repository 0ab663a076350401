import { backUp, type BackupReport } from '../../client/backup/backup';
import { restoreFrom } from '../../client/backup/restore';
import { DEFAULT_TENANT } from '../../core/names';
import { counted } from '../../core/text';
import type { JsonFlag } from '../flags';
import { answer, say } from '../output/terminal';

export async function backup(file: string, { json }: JsonFlag): Promise<void> {
  const report = await backUp(file, { onNotice: say });
  answer(json, report, () =>
    [
      `Wrote ${report.file}: ${contentsOf(report)}.`,
      `To restore it you need key ${report.keyId} of ${report.keyring}.`,
    ].join('\n'),
  );
}

export async function restore(file: string, { json }: JsonFlag): Promise<void> {
  const report = await restoreFrom(file, { onNotice: say });
  answer(json, report, () =>
    [
      `Restored the backup made at ${report.createdAt}: ${contentsOf(report)}.`,
      ...report.unfinishedRuns.map(({ tenant, id }) => {
        const prefix = tenant === DEFAULT_TENANT ? '' : `RATCHET_TENANT=${tenant} `;
        return `Run ${id} is unfinished. To go on: ${prefix}ratchet resume ${id}`;
      }),
    ].join('\n'),
  );
}

function contentsOf({ tenants, libraries, runs, objects, bytes }: Omit<BackupReport, 'keyring'>): string {
  return [
    counted(tenants.length, 'tenant'),
    counted(libraries, 'ledger'),
    counted(runs, 'run'),
    `${counted(objects, 'object')} of ${(bytes / 1e6).toFixed(1)} MB in all`,
  ].join(', ');
}
