// What a library remembers of its rows: the split of each, and how far looks have used its test rows.
import { groupBy } from '../../core/collections';
import type { LibraryState } from '../../core/ledger/library';
import type { Hash } from '../../core/names';
import type { RunSettings } from '../../core/run/spec';
import type { Charges } from '../../core/statistics/looks';
import type { Split } from '../../core/tasks/task';
import { readSplitMemory } from '../runs/split-memory';
import type { Archive } from '../store/archive';
import { Ledger } from './ledger';

type StoredCharges = [levels: number, identities: string[]][];

export async function readCharges(ledger: Ledger, { charges, looks }: LibraryState): Promise<Charges> {
  if (charges !== undefined) {
    const groups = await ledger.archive.value<StoredCharges>(charges);
    return new Map(
      groups.flatMap(([levels, identities]) => identities.map((each) => [each, levels] as const)),
    );
  }
  // The first release didn't record a look's rows, so every test row of that time counts as used by all its looks.
  let splits: Hash | null = null;
  for await (const { record, state } of looks > 0 ? ledger.history() : [])
    if (record.entry.kind === 'look' && record.entry.look <= looks) ({ splits } = state);
  const rows = [...(await readSplitMemory(ledger.archive, splits))];
  return new Map(rows.filter(([, split]) => split === 'test').map(([identity]) => [identity, looks]));
}

export function storeCharges(archive: Archive, charges: Charges): Promise<Hash> {
  const groups = [...groupBy(charges, ([, levels]) => String(levels))].map(
    ([levels, rows]): StoredCharges[number] => [Number(levels), rows.map(([identity]) => identity).sort()],
  );
  return archive.putValue(groups.sort(([a], [b]) => a - b));
}

/** With `match`, a row is a test row only if it is none of the rows that the first model's prompt was tuned on. */
export async function rememberedSplits(
  archive: Archive,
  library: Pick<LibraryState, 'splits'>,
  { match }: Pick<RunSettings, 'match'>,
): Promise<Map<string, Split>> {
  const splits = await readSplitMemory(archive, library.splits);
  const first = match ? (await new Ledger(archive, match.library).state()).splits : null;
  for (const [identity, split] of await readSplitMemory(archive, first))
    if ((splits.get(identity) ?? 'test') === 'test') splits.set(identity, split);
  return splits;
}
