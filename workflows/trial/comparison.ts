import { condition } from '@temporalio/workflow';
import { clamp } from 'es-toolkit/math';
import type { RolloutActivities } from '../../activities';
import type { ComparisonPlan } from '../../activities/rollouts/compare';
import { callsPerBatch, fewestCallsInBatch } from '../../core/budget/cost-model';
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

export interface TrialContext {
  input: ChildInput;
  lease: Lease;
  activities: () => RolloutActivities;
  awaitWorker?: () => Promise<unknown>;
}

/** True once the comparison is decided. One with no judge runs to its end. */
export type Judge = (tally: Tally) => Promise<boolean>;

/** A sequential trial runs this far ahead of its evidence, or half of what it has, so that an early stop saves calls. */
const FEWEST_PAIRS_AHEAD = 16;
const MOST_PAIRS_AHEAD_IN_SLOT = 3;

/**
 * Rolls out pairs until there are `pairs` of them, `isDecided` says so, the lease ends or the history is long.
 * It returns with nothing in flight: a decision never rests on the quick rollouts alone, and none is wasted.
 */
export async function comparePairs(
  { input, lease, activities, awaitWorker }: TrialContext,
  comparison: Comparison,
  pairs: number,
  isDecided?: Judge,
): Promise<void> {
  const { plan } = comparison;
  const sides = plan.before ? 2 : 1;
  const { concurrency } = plan.oracle ? input.settings.oracle : input.settings;
  let steps = 0;
  let pairsInFlight = 0;
  let decided = false;

  // Short rollouts travel several to a step, so one pair for each slot would leave most of the slots idle.
  const inEverySlot = (): number =>
    concurrency *
    clamp(Math.floor(fewestCallsInBatch(lease.costs, concurrency) / sides), 1, MOST_PAIRS_AHEAD_IN_SLOT);
  const ahead = (): number =>
    isDecided ? Math.max(FEWEST_PAIRS_AHEAD, inEverySlot(), comparison.tally.pairs / 2) : pairs;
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
    steps--;
    pairsInFlight -= count;
  }

  // More steps than slots keep the lease asking for more, should the run's concurrency have been raised.
  const hasRoom = (): boolean => pairsInFlight < ahead() && steps < Math.max(concurrency, 2 * lease.slots);
  while (!isOver()) {
    if (!hasRoom()) {
      await condition(() => isOver() || hasRoom());
      continue;
    }
    // Steps are short where a decision waits for them, and shrink towards the end, where the last slot would.
    const evenShare = isDecided ? 1 : Math.ceil((pairs - comparison.next) / 2 / concurrency);
    const wanted = clamp(
      evenShare * sides,
      fewestCallsInBatch(lease.costs, concurrency),
      callsPerBatch(lease.costs, concurrency),
    );
    const count = clamp(Math.floor(wanted / sides), 1, Math.min(Math.ceil(ahead()), pairs - comparison.next));
    steps++;
    pairsInFlight += count;
    void runStep(comparison.next, count);
    comparison.next += count;
  }
  await condition(() => steps === 0);
}
