import { connect, type CollectOptions, type Garbage } from '../../client';
import { requireDirectAccess } from '../../client/backup/backup';
import { environmentOf } from '../../client/environment';
import { deleteTenant } from '../../client/retention/delete';
import { InputError } from '../../core/errors';
import { whole } from '../../core/figures';
import { counted } from '../../core/text';
import type { JsonFlag } from '../flags';
import { answer } from '../output/terminal';

function describe(
  { blobs, journalEntries, records, bytes, kept, setAside }: Garbage,
  dryRun = false,
): string {
  const parts = `${counted(blobs, 'blob')}, ${whole(journalEntries)} journal entries and ${counted(records, 'record')}`;
  const later = `\n${counted(setAside, 'more blob')} can go once the runs that are unfinished now have ended. Collect again then.`;
  return `${dryRun ? 'Would remove' : 'Removed'} ${parts} (${counted(bytes, 'byte')}). ${counted(kept, 'blob')} stay.${setAside > 0 ? later : ''}`;
}

export async function gc({ json, dryRun, keepDays }: JsonFlag & CollectOptions): Promise<void> {
  const garbage = await (await connect()).collectGarbage({ dryRun, keepDays });
  answer(json, garbage, () => describe(garbage, dryRun));
}

export async function remove(
  id: string | undefined,
  { json, tenant, yes }: JsonFlag & { tenant?: string; yes?: boolean },
): Promise<void> {
  if ((id === undefined) === (tenant === undefined))
    throw new InputError("give either a run's id or --tenant NAME");
  if (tenant === undefined) {
    if (yes) throw new InputError('--yes goes with --tenant');
    const garbage = await (await (await connect()).run(id)).delete();
    return answer(json, garbage, () => describe(garbage));
  }
  requireDirectAccess('delete --tenant');
  const environment = environmentOf({ tenant });
  const found = await deleteTenant(environment, true);
  const all = `${counted(found.objects, 'object')}, with ${counted(found.runs, 'run')} and every ledger`;
  if (found.objects === 0) throw new InputError(`the store has no data of tenant ${tenant}`);
  if (!yes) throw new InputError(`tenant ${tenant} has ${all}. Add --yes to delete them for good.`);
  answer(json, await deleteTenant(environment, false), () => `Deleted ${all}.`);
}
