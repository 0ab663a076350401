// A run that was stored before steps were logged has an index of its vetted proposals instead.
import type { Card, CardRecord } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { editsIn, fileEdits } from '../../core/search/filing';
import { filingFor } from '../library/cards';
import type { RunContext, ScopeContext } from '../runs/run-context';

export async function unsettledRecords(
  { archive, records }: RunContext,
  settled: readonly Hash[],
): Promise<[Hash, CardRecord][]> {
  const known = new Set(settled);
  const ids = (await records.screenedCards()).filter((id) => !known.has(id));
  return Promise.all(ids.map(async (id) => [id, await archive.value<CardRecord>(id)]));
}

/** Each is filed again, so that a whole rewrite is split and vetted as a new one would be. */
export async function unsettledCards(context: ScopeContext, settled: readonly Hash[]): Promise<Card[]> {
  const records = await unsettledRecords(context, settled);
  const ids = records.length > 0 ? (await context.tasks.tasks('train')).map(({ id }) => id) : [];
  const cards: Card[] = [];
  for (const [, record] of records) {
    const seen = record.taskIds.map((id) => ids.indexOf(id));
    const filing = await filingFor(context, record, { kind: 'instruction', task: seen[0], seen });
    const edits = editsIn(record.proposal, filing.contents, filing.contents, filing.rules);
    cards.push(...(await fileEdits(record.proposal, edits, filing)).cards);
  }
  return cards;
}
