import { condition } from '@temporalio/workflow';
import type { RolloutActivities } from '../../activities';
import type { ComparisonPlan } from '../../activities/rollouts/compare';
import { callsPerBatch } from '../../core/budget/cost-model';
import { clamp } from '../../core/collections';
import { addPair, type Tally } from '../../core/statistics/tally';
import type { ChildInput } from '../child-input';
import { historyIsLong } from '../history';
import type { Lease } from '../leasing/lease';

export interface Comparison {
  plan: ComparisonPlan;
  tally: Tally;
  /** How many positions have been dispatched. */
  next: number;
}

export interface Bench {
  input: ChildInput;
  lease: Lease;
  activities: () => RolloutActivities;
  awaitWorker?: () => Promise<unknown>;
}

/** A sequential trial runs this far ahead of its evidence, or half of what it has, so that an early stop saves calls. */
const FEWEST_PAIRS_AHEAD = 16;

/**
 * Rolls out pairs until there are `pairs` of them, `isDecided` says so, the lease ends or the history is long.
 * It returns with nothing in flight: a decision never rests on the quick rollouts alone, and none is wasted.
 */
export async function comparePairs(
  { input, lease, activities, awaitWorker }: Bench,
  comparison: Comparison,
  pairs: number,
  isDecided?: (tally: Tally) => Promise<boolean>,
): Promise<void> {
  const { plan } = comparison;
  const sides = plan.before ? 2 : 1;
  const { concurrency } = plan.oracle ? input.settings.oracle : input.settings;
  let [steps, pairsInFlight, decided] = [0, 0, false];

  const ahead = (): number => (isDecided ? Math.max(FEWEST_PAIRS_AHEAD, comparison.tally.pairs / 2) : pairs);
  const isOver = (): boolean => decided || lease.ended || comparison.next >= pairs || historyIsLong();

  async function runStep(from: number, count: number): Promise<void> {
    const scores = await lease.spend({
      kind: 'rollout',
      calls: count * sides,
      rank: from,
      awaitWorker,
      run: (terms) => activities().compare({ ...input.scope, terms, plan, from, count }),
    });
    for (const { before, after } of scores ?? []) comparison.tally = addPair(comparison.tally, before, after);
    if (isDecided && !isOver() && (await isDecided(comparison.tally))) decided = true;
  }

  // More steps than slots keep the lease asking for more, should the run's concurrency have been raised.
  const hasRoom = (): boolean => pairsInFlight < ahead() && steps < Math.max(concurrency, 2 * lease.slots);
  while (!isOver()) {
    if (!hasRoom()) {
      await condition(() => isOver() || hasRoom());
      continue;
    }
    const evenShare = Math.ceil(Math.min(ahead(), pairs) / concurrency);
    const count = clamp(
      Math.floor(callsPerBatch(lease.costs, 'rollout') / sides),
      1,
      Math.min(evenShare, pairs - comparison.next),
    );
    [steps, pairsInFlight] = [steps + 1, pairsInFlight + count];
    void runStep(comparison.next, count).then(
      () => ([steps, pairsInFlight] = [steps - 1, pairsInFlight - count]),
    );
    comparison.next += count;
  }
  await condition(() => steps === 0);
}
