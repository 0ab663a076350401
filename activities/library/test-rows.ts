// The two ways in which a library's test rows are used up: a look charges them, and a person may spend them.
import { required } from '../../core/errors';
import type { LibraryState } from '../../core/ledger/library';
import type { Hash } from '../../core/names';
import { charged, rowsOfLook, type LookRows } from '../../core/statistics/looks';
import type { Ledger } from '../../infra/ledger/ledger';
import { readCharges, rememberedSplits, storeCharges } from '../../infra/ledger/test-rows';
import { RunRecords } from '../../infra/runs/run-records';
import { readSplitMemory, storeSplitMemory } from '../../infra/runs/split-memory';
import type { RunContext } from '../runs/run-context';

/**
 * The rows of a look at the first `pairs` of the run's test list, and the library's charges after it. Undefined if
 * the look that is `begun` has all of them, so that the run can take that one over.
 */
export async function planLook(
  { archive, ledger, records, spec }: RunContext,
  { library, pairs, begun }: { library: LibraryState; pairs: number; begun?: Hash },
): Promise<{ rows: Hash; charges: Hash } | undefined> {
  const splits = await rememberedSplits(archive, library, spec.settings);
  // A row that has been spent since the run began may have been trained on.
  const identities = (await required(await records.tasks(), 'tasks').tasks('test'))
    .slice(0, pairs)
    .filter(({ identity, mustPass }) => !mustPass && splits.get(identity) === 'test')
    .map(({ identity }) => identity);
  if (begun !== undefined) {
    const { fresh, used } = await archive.value<LookRows>(begun);
    const covered = new Set([...fresh, ...used]);
    if (identities.every((identity) => covered.has(identity))) return undefined;
  }
  const charges = await readCharges(ledger, library);
  const rows = rowsOfLook(identities, charges);
  return { rows: await archive.putValue(rows), charges: await storeCharges(archive, charged(charges, rows)) };
}

/** The library's splits once the rows that a run's sealed test rolled out are training rows, and how many move. */
export async function planSpending(
  { archive }: Ledger,
  { run, splits }: { run: string; splits: Hash | null },
): Promise<{ rows: number; splits: Hash }> {
  const records = new RunRecords(archive, run);
  const [trial, tasks] = [(await records.status())?.finalTrial, await records.tasks()];
  const memory = await readSplitMemory(archive, splits);
  let rows = 0;
  for (const { split, task } of trial === undefined ? [] : await records.results(trial)) {
    const { identity } = await required(tasks, 'tasks').task(split, task);
    if (split !== 'test' || (memory.get(identity) ?? 'test') !== 'test') continue;
    memory.set(identity, 'train');
    rows++;
  }
  return { rows, splits: await storeSplitMemory(archive, memory) };
}
