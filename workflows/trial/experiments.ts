// The method's experiment on a fixed set of edits, paid for by a trial's lease.
import { ageOf, type Head } from '../../core/artifacts/artifact';
import type { Ticket, Verdict } from '../../core/merge/messages';
import type { TrialResult } from '../../core/trial/assignment';
import { methodOf } from '../../methods/registry';
import { control } from '../activity-proxies';
import { DurableSearch } from '../search/durable-search';
import type { TrialContext } from './comparison';

export type SiftedPool = Pick<Verdict, 'candidate' | 'effects' | 'dropped'>;

/** An L1 card meets its first rollouts here, behind the gate. */
export async function siftPool(
  context: TrialContext,
  { head, cards, candidate }: Ticket,
  calls: number,
): Promise<SiftedPool> {
  const unmeasured = cards.filter(({ proof, effect }) => !proof && !effect);
  const method = methodOf(context.input);
  if (unmeasured.length === 0 || !method.sift) return { candidate, dropped: [] };
  // By content, so that a trial which starts again under another id finds its rollouts.
  const series = [ageOf(head), ...unmeasured.map(({ edit, tries }) => `${edit}.${tries}`)].join();
  const { dropped, effects } = await method.sift(searchOn(context, head, calls, series), head, unmeasured);
  const left = cards.map(({ id }) => id).filter((id) => !dropped.some(({ card }) => card === id));
  if (left.length === 0) return { dropped };
  const { run } = context.input.scope;
  return {
    dropped,
    effects,
    candidate: dropped.length > 0 ? await control.restage({ run, head, cards: left }) : candidate,
  };
}

export async function explainHead(
  context: TrialContext,
  { head, pairs }: { head: Head; pairs: number },
): Promise<TrialResult['parts']> {
  const removals = await control.removalCards({ run: context.input.scope.run, head });
  return methodOf(context.input).explain?.(searchOn(context, head, 2 * pairs, 'explain'), head, removals);
}

function searchOn(
  { input, ...context }: TrialContext,
  head: Head,
  calls: number,
  series: string,
): DurableSearch<unknown> {
  const budget = { slots: input.settings.concurrency, calls, allowance: calls };
  const nothingElse = {
    version: 0,
    editable: [],
    answers: [],
    cardsReceived: 0,
    missedTarget: false,
    isMerging: false,
    isAlone: true,
  };
  return new DurableSearch(input, { ...context, series, guidance: { head, ...budget, ...nothingElse } });
}
