// What a run that Temporal has lost takes from the store, beyond its last progress record.
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Diff } from '../../core/artifacts/diff';
import type { Usage } from '../../core/budget/usage';
import type { Card, CardRecord, Settlement } from '../../core/merge/card';
import type { Approval } from '../../core/merge/messages';
import { runWorkflowId, SHARED_ROLLOUT_QUEUE, type Hash, type RunRef } from '../../core/names';
import { cardFor } from '../../core/search/filing';
import { HEARTBEAT_TIMEOUT_MS } from '../../core/timing';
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

/** A step of the lost workflow may still be making its call, which has to be counted before the budget is leased again. */
async function settledUsage(
  { services, archive, records, spec }: RunContext,
  wasOutdated: boolean,
): Promise<Usage> {
  const run = runWorkflowId({ tenant: archive.tenant, id: spec.id });
  const count = (): Promise<Usage> => usageInJournal(archive, `${run}/`);
  if (spec.rolloutQueue !== SHARED_ROLLOUT_QUEUE || (await records.status())?.status === 'paused')
    return count();
  const signal = Context.current().cancellationSignal;
  await services.awaitStraySteps(run, signal);
  let usage = await count();
  // An earlier release's worker isn't seen while it drains, so its journal has to stand still for a while.
  for (
    let before: Usage | undefined;
    wasOutdated && before?.requests !== usage.requests;
    usage = await count()
  ) {
    before = usage;
    await sleep(HEARTBEAT_TIMEOUT_MS, undefined, { signal });
  }
  return usage;
}

export async function recoverRun(
  services: Services,
  { run, wasOutdated = false }: { run: RunRef; wasOutdated?: boolean },
): Promise<Recovery> {
  const context = await openRun(services, run);
  const { records } = context;
  const usage = await settledUsage(context, wasOutdated);
  const { told, untold } = await readSettlements(context);
  const recovery: Recovery = {
    usage,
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
