import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import { sum } from 'es-toolkit/math';
import type { RolloutActivities } from '../../activities';
import type { ComparisonPlan } from '../../activities/rollouts/compare';
import { ageOf, snapshotOf, type Snapshot } from '../../core/artifacts/artifact';
import { touchesAny } from '../../core/merge/card';
import type { Candidate } from '../../core/merge/messages';
import { EMPTY_TALLY, type Tally } from '../../core/statistics/tally';
import {
  annealedDelta,
  decideAsOracle,
  decideAudit,
  decideNoHarm,
  decideSequentially,
  FEWEST_PAIRS_TO_ACCEPT,
  type Decision,
} from '../../core/trial/acceptance';
import type { Assignment, TrialAssignment, TrialResult } from '../../core/trial/assignment';
import { freshDraw, HEAD_DRAW, lookDraw } from '../../core/trial/draws';
import { rolloutActivities, TRIAL_PRIORITY } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { historyIsLong } from '../history';
import { Lease } from '../leasing/lease';
import { comparePairs, type Comparison, type Judge, type TrialContext } from './comparison';
import { explainHead, siftPool, type SiftedPool } from './experiments';

export interface TrialInput extends ChildInput {
  assignment: TrialAssignment;
  /** What the run has learned of its rollouts' durations. */
  msPerChar: number;
  /** What was done before continue-as-new. */
  sifted?: SiftedPool;
  comparison?: Comparison;
}

type Trial = TrialContext & { input: TrialInput };
type For<Purpose> = Extract<Assignment, { purpose: Purpose }>;

const NO_HARM_PAIRS = 32;
/** How long a ticket's step may wait for a worker before the ticket is parked. It grows, for a fleet that is only busy. */
const FIRST_PATIENCE_MS = 10_000;

/** Compares two snapshots on the same tasks, or scores one. The run that started it pays. */
export async function trial(input: TrialInput): Promise<void> {
  const lease = new Lease(input.lease);
  const { assignment, settings } = input;
  const holdsOthersUp =
    assignment.purpose === 'pool' &&
    (assignment.ticket.purpose === 'rebase' || touchesAny(assignment.ticket.cards, settings.gated));
  let patienceMs = holdsOthersUp ? FIRST_PATIENCE_MS : undefined;
  const activities = (): RolloutActivities => rolloutActivities(input, TRIAL_PRIORITY, patienceMs);
  const awaitWorker = async (): Promise<void> => {
    const began = Date.now();
    await patientActivities(input).ping(undefined);
    patienceMs &&= Math.max(patienceMs, 2 * (Date.now() - began));
  };
  if (holdsOthersUp) void lease.watchForWorkers(() => activities().ping(undefined), awaitWorker);
  const context: Trial = { input, lease, activities, awaitWorker };
  await lease.close({ result: await carryOut(context, assignment) });
}

function patientActivities(input: TrialInput): RolloutActivities {
  return rolloutActivities(input, TRIAL_PRIORITY);
}

async function carryOut(context: Trial, assignment: TrialAssignment): Promise<TrialResult> {
  switch (assignment.purpose) {
    case 'pool': {
      const { purpose, epoch, head, candidate } = assignment.ticket;
      if (purpose !== 'oracle') return tryPool(context, assignment);
      return askOracle(
        context,
        { epoch, before: snapshotOf(head), after: candidate.snapshot, candidate },
        decideAsOracle,
      );
    }
    case 'audit': {
      const { epoch, before, after } = assignment.audit;
      return askOracle(context, { epoch, before: snapshotOf(before), after: snapshotOf(after) }, decideAudit);
    }
    case 'explain':
      return { tally: EMPTY_TALLY, parts: await explainHead(context, assignment) };
    case 'preflight':
      return checkSetUp(context, assignment);
    case 'measure':
      return measureHead(context, assignment);
    case 'confirm': {
      const { before, after, look, isMatch } = assignment.tested;
      const draw = lookDraw(context.input.settings.library, look);
      const sides = {
        before: { snapshot: snapshotOf(before), draw, isBaseline: isMatch },
        after: { snapshot: snapshotOf(after), draw },
      };
      return { tally: await compare(context, { split: 'test', offset: 0, ...sides }, assignment.pairs) };
    }
    case 'evaluate': {
      const { split, snapshot, pairs } = assignment;
      return {
        tally: await compare(context, { split, offset: 0, after: { snapshot, draw: HEAD_DRAW } }, pairs),
      };
    }
  }
}

/** A fault fails the run through its lease. */
async function checkSetUp(
  { input, lease, activities }: Trial,
  { snapshot }: For<'preflight'>,
): Promise<TrialResult> {
  const given = { ...input.scope, snapshot };
  const results = await lease.spend({
    kind: 'rollout',
    calls: 1,
    run: (terms) => activities().checkRollouts({ ...given, terms }),
  });
  if (results?.length && input.settings.preflight?.proposer)
    await lease.spend({
      kind: 'proposal',
      calls: 1,
      run: (terms) => activities().checkProposer({ ...given, terms, results }),
    });
  return { tally: { ...EMPTY_TALLY, pairs: results?.length ?? 0 } };
}

async function tryPool(context: Trial, { ticket, pairs }: For<'pool'>): Promise<TrialResult> {
  const { input, lease } = context;
  const { epoch, head } = ticket;
  const { candidate, effects, dropped } = (input.sifted ??= await siftPool(context, ticket, pairs));
  if (candidate === undefined) {
    return { tally: EMPTY_TALLY, verdict: { epoch, decision: 'unsure', tally: EMPTY_TALLY, dropped } };
  }

  // A pool that is tried again must not meet the draws that left it unsure.
  const candidateDraw = freshDraw('trial', input.scope.run.id, sum(ticket.cards.map((card) => card.tries)));
  const plan: Plan = {
    split: 'validation',
    offset: validationOffset(ageOf(head), input.sizes.validation),
    before: { snapshot: snapshotOf(head), draw: HEAD_DRAW },
    after: { snapshot: candidate.snapshot, draw: candidateDraw },
  };
  const most = ticket.purpose === 'rebase' ? Math.min(pairs, NO_HARM_PAIRS) : pairs;

  const policy = input.settings.policies.acceptance;
  const decide = async (tally: Tally, last: boolean): Promise<Decision | 'continue'> => {
    const request = { tally, last, delta: annealedDelta(ageOf(head)) };
    if (ticket.purpose === 'rebase') return decideNoHarm(request);
    if (policy !== 'module') return policy === 'fixed' && !last ? 'continue' : decideSequentially(request);
    return (
      (await lease.consult(() => patientActivities(input).decideAcceptance({ ...input.scope, request }))) ??
      'unsure'
    );
  };
  const tally = await compare(
    context,
    plan,
    most,
    async (soFar) => (await decide(soFar, false)) !== 'continue',
  );

  const cutShort = lease.ended && tally.pairs < Math.min(most, FEWEST_PAIRS_TO_ACCEPT);
  const decision = cutShort ? 'unsure' : await decide(tally, tally.pairs >= most || lease.ended);
  const verdict = {
    epoch,
    decision: decision === 'continue' ? 'unsure' : decision,
    candidate,
    effects,
    tally,
    dropped,
  };
  return { tally, verdict };
}

/** Both sides on fresh draws, to the last pair, with the oracle's scorer. */
async function askOracle(
  context: Trial,
  {
    epoch,
    before,
    after,
    candidate,
  }: { epoch: number; before: Snapshot; after: Snapshot; candidate?: Candidate },
  decide: (tally: Tally) => Decision,
): Promise<TrialResult> {
  const { sizes } = context.input;
  const { pairs } = context.input.assignment;
  const draw = freshDraw('oracle', workflowInfo().workflowId);
  const plan: Plan = {
    split: 'validation',
    offset: validationOffset(epoch % 9973, sizes.validation),
    oracle: true,
    before: { snapshot: before, draw },
    after: { snapshot: after, draw },
  };
  const tally = await compare(context, plan, pairs);
  const decision = tally.pairs < Math.min(pairs, FEWEST_PAIRS_TO_ACCEPT) ? 'unsure' : decide(tally);
  return { tally, verdict: { epoch, decision, candidate, tally, dropped: [] } };
}

async function measureHead(context: Trial, { head, pairs }: For<'measure'>): Promise<TrialResult> {
  const { settings, sizes } = context.input;
  const plan: Plan = {
    split: 'validation',
    offset: validationOffset(ageOf(head), sizes.validation),
    after: { snapshot: snapshotOf(head), draw: HEAD_DRAW },
  };
  const isOutOfReach = ({ after, pairs: done }: Tally): boolean =>
    after + pairs - done < settings.target * pairs - 1e-9;
  return {
    tally: await compare(context, plan, pairs, (tally) => Promise.resolve(isOutOfReach(tally))),
  };
}

/** Each head begins at another place, so that trials which stop early don't all judge on the same few tasks. */
function validationOffset(headAge: number, size: number): number {
  const GOLDEN_SECTION = 0.618034;
  return Math.floor(((headAge * GOLDEN_SECTION) % 1) * size);
}

type Plan = Omit<ComparisonPlan, 'trial'>;

async function compare(context: Trial, plan: Plan, pairs: number, isDecided?: Judge): Promise<Tally> {
  const { input, lease } = context;
  // A comparison that runs to its end waits for its slowest pair, so that one had better begin first.
  const longestFirst =
    input.settings.dispatch === 'longest-first' && !isDecided
      ? { pairs, msPerChar: input.msPerChar }
      : undefined;
  const comparison = (input.comparison ??= {
    plan: { ...plan, longestFirst, trial: workflowInfo().workflowId },
    tally: EMPTY_TALLY,
    next: 0,
  });
  while (true) {
    await comparePairs(context, comparison, pairs, isDecided);
    // The pairs that were in flight may have undone an early decision.
    if (lease.ended || comparison.next >= pairs || (await isDecided?.(comparison.tally)))
      return comparison.tally;
    if (historyIsLong()) {
      await lease.close();
      await continueAsNew<typeof trial>(input);
    }
  }
}
