import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Composition } from '../../activities/proposals/compose';
import type { ComparisonPlan } from '../../activities/rollouts/compare';
import { ageOf, snapshotOf } from '../../core/artifacts/artifact';
import { sum } from '../../core/collections';
import { EMPTY_TALLY, type Tally } from '../../core/statistics/tally';
import { annealedDelta, decideNoHarm, decideSequentially, type Decision } from '../../core/trial/acceptance';
import type { Assignment, TrialResult } from '../../core/trial/assignment';
import { FIXED_DRAW, freshDraw, HEAD_DRAW, lookDraw } from '../../core/trial/draws';
import { screenCalls } from '../../core/trial/screen';
import { rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { historyIsLong } from '../history';
import { Lease } from '../leasing/lease';
import { comparePairs, type Bench, type Comparison } from './comparison';

export interface TrialInput extends ChildInput {
  assignment: Assignment;
  /** What was done before continue-as-new. */
  composition?: Composition;
  comparison?: Comparison;
}

type Trial = Bench & { input: TrialInput };
type For<Purpose> = Extract<Assignment, { purpose: Purpose }>;

const TRIAL_PRIORITY = 2;
const NO_HARM_PAIRS = 32;
/** A trial that the budget cut shorter than this accepts nothing. */
const FEWEST_PAIRS_TO_ACCEPT = 8;

/** Compares two snapshots on the same tasks, or scores one. The run that started it pays. */
export async function trial(input: TrialInput): Promise<void> {
  const lease = new Lease(input.lease);
  const bench: Trial = { input, lease, activities: rolloutActivities(input.rolloutQueue, TRIAL_PRIORITY) };
  await lease.close({ result: await carryOut(bench, input.assignment) });
}

async function carryOut(bench: Trial, assignment: Assignment): Promise<TrialResult> {
  switch (assignment.purpose) {
    case 'pool':
      return tryPool(bench, assignment);
    case 'measure':
      return measureHead(bench, assignment);
    case 'confirm': {
      const { before, after, look } = assignment.tested;
      const draw = lookDraw(bench.input.settings.library, look);
      const sides = {
        before: { snapshot: snapshotOf(before), draw },
        after: { snapshot: snapshotOf(after), draw },
      };
      return { tally: await compare(bench, { split: 'test', offset: 0, ...sides }, assignment.pairs) };
    }
    case 'evaluate': {
      const { split, snapshot, pairs } = assignment;
      return {
        tally: await compare(bench, { split, offset: 0, after: { snapshot, draw: HEAD_DRAW } }, pairs),
      };
    }
  }
}

async function tryPool(bench: Trial, { ticket, deterministic, pairs }: For<'pool'>): Promise<TrialResult> {
  const { input, lease, activities } = bench;
  const { epoch, head } = ticket;
  if (ticket.candidate) input.composition = { candidate: ticket.candidate, dropped: [] };
  input.composition ??= await lease.spend({
    kind: ticket.rivals.length > 0 ? 'proposal' : 'rollout',
    calls: ticket.rivals.length + ticket.rescreen.length * screenCalls(deterministic),
    run: (terms) => activities.compose({ ...input.scope, terms, ticket, deterministic }),
  });
  const { candidate, dropped = [] } = input.composition ?? {};
  if (candidate === undefined) {
    return { tally: EMPTY_TALLY, verdict: { epoch, decision: 'unsure', tally: EMPTY_TALLY, dropped } };
  }

  // A pool that is tried again must not meet the draws that left it unsure.
  const candidateDraw = freshDraw('trial', input.scope.run.id, sum(ticket.cards.map((card) => card.tries)));
  const plan: Plan = {
    split: 'validation',
    offset: validationOffset(ageOf(head), input.sizes.validation),
    before: { snapshot: snapshotOf(head), draw: deterministic ? FIXED_DRAW : HEAD_DRAW },
    after: { snapshot: candidate.snapshot, draw: deterministic ? FIXED_DRAW : candidateDraw },
  };
  const most = ticket.rebased ? Math.min(pairs, NO_HARM_PAIRS) : pairs;

  const decide = async (tally: Tally, last: boolean): Promise<Decision | 'continue'> => {
    const request = { tally, last, delta: annealedDelta(ageOf(head)) };
    const policy = input.settings.policies.acceptance;
    if (ticket.rebased) return decideNoHarm(request);
    if (policy !== 'module') return policy === 'fixed' && !last ? 'continue' : decideSequentially(request);
    return (await lease.consult(() => activities.decideAcceptance({ ...input.scope, request }))) ?? 'unsure';
  };
  const tally = await compare(
    bench,
    plan,
    most,
    async (soFar) => (await decide(soFar, false)) !== 'continue',
  );

  const cutShort = lease.ended && tally.pairs < Math.min(most, FEWEST_PAIRS_TO_ACCEPT);
  const decision = cutShort ? 'unsure' : await decide(tally, tally.pairs >= most || lease.ended);
  const verdict = {
    epoch,
    decision: decision === 'continue' ? 'unsure' : decision,
    diff: candidate.diff,
    tally,
    dropped,
  };
  return { tally, verdict };
}

async function measureHead(
  bench: Trial,
  { head, deterministic, pairs }: For<'measure'>,
): Promise<TrialResult> {
  const { settings, sizes } = bench.input;
  const plan: Plan = {
    split: 'validation',
    offset: validationOffset(ageOf(head), sizes.validation),
    after: { snapshot: snapshotOf(head), draw: deterministic ? FIXED_DRAW : HEAD_DRAW },
  };
  const isOutOfReach = ({ after, pairs: done }: Tally): boolean =>
    after + pairs - done < settings.target * pairs - 1e-9;
  return { tally: await compare(bench, plan, pairs, (tally) => Promise.resolve(isOutOfReach(tally))) };
}

/** Each head begins at another place, so that trials which stop early don't all judge on the same few tasks. */
function validationOffset(headAge: number, size: number): number {
  const GOLDEN_SECTION = 0.618034;
  return Math.floor(((headAge * GOLDEN_SECTION) % 1) * size);
}

type Plan = Omit<ComparisonPlan, 'trial'>;

async function compare(
  bench: Trial,
  plan: Plan,
  pairs: number,
  isDecided?: (tally: Tally) => Promise<boolean>,
): Promise<Tally> {
  const { input, lease } = bench;
  const comparison = (input.comparison ??= {
    plan: { ...plan, trial: workflowInfo().workflowId },
    tally: EMPTY_TALLY,
    next: 0,
  });
  while (true) {
    await comparePairs(bench, comparison, pairs, isDecided);
    // The pairs that were in flight may have undone an early decision.
    if (lease.ended || comparison.next >= pairs || (await isDecided?.(comparison.tally)))
      return comparison.tally;
    if (historyIsLong()) {
      await lease.suspend();
      await continueAsNew<typeof trial>(input);
    }
  }
}
