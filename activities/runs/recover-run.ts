// What a run that Temporal has lost takes from the store, beyond its last progress record.
import type { Diff } from '../../core/artifacts/diff';
import type { Usage } from '../../core/budget/usage';
import type { Card, CardRecord, Settlement } from '../../core/merge/card';
import type { Approval } from '../../core/merge/messages';
import { runWorkflowId, type Hash, type RunRef } from '../../core/names';
import { cardFor } from '../../core/search/filing';
import { usageInJournal } from '../../infra/runs/journal-usage';
import { filingFor } from '../library/cards';
import { unsettledRecords } from '../search/unsettled-cards';
import type { Services } from '../services';
import { openRun, type RunContext } from './run-context';
import { readSettlements } from './settlements';

export interface Recovery {
  usage: Usage;
  /** The changes that wait for a person, and their cards. */
  approvals: Approval[];
  cards: Card[];
  untold: Settlement[];
  /** The size of the sealed test, if it had begun. */
  testTasks?: number;
}

export async function recoverRun(services: Services, run: RunRef): Promise<Recovery> {
  const context = await openRun(services, run);
  const { archive, records } = context;
  const { told, untold } = await readSettlements(context);
  const recovery: Recovery = {
    usage: await usageInJournal(archive, `${runWorkflowId(run)}/`),
    approvals: [],
    cards: [],
    untold,
    testTasks: (await records.events()).find((event) => event.type === 'testing')?.tasks,
  };
  for (const approval of (await records.status())?.approvals ?? []) {
    const ids = approval.cards ?? (await cardsWithin(context, approval.diff, [...told, ...untold]));
    if (ids.some((id) => untold.some(({ card }) => card === id))) continue;
    recovery.approvals.push({ ...approval, cards: ids });
    for (const id of ids) recovery.cards.push(...(await waitingCard(context, id)));
  }
  return recovery;
}

/** For an approval that was stored without its cards. */
async function cardsWithin(
  context: RunContext,
  diff: Hash,
  settlements: readonly Settlement[],
): Promise<Hash[]> {
  const { edits } = await context.archive.value<Diff>(diff);
  const isWithin = ({ result }: CardRecord): boolean =>
    'edits' in result &&
    result.edits.every((edit) =>
      edits.some(
        ({ artifact, key, after }) => artifact === edit.artifact && key === edit.key && after === edit.after,
      ),
    );
  const settled = settlements.map(({ card }) => card);
  return (await unsettledRecords(context, settled)).flatMap(([id, record]) => (isWithin(record) ? [id] : []));
}

async function waitingCard(context: RunContext, id: Hash): Promise<Card[]> {
  const record = await context.archive.value<CardRecord>(id);
  if ('refused' in record.result) return [];
  return [await cardFor(id, record.proposal, record.result, await filingFor(context, record))];
}
