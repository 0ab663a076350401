// The decisions of a search in progress: when to explore, when to flush the pool, and when to stop.
import { ageOf } from '../artifacts/artifact';
import { isAtRest, isOutOfBudget } from '../budget/lease-book';
import { trialPairCount } from '../budget/reserves';
import { canonicalJson } from '../json';
import { BULK_AT, type PoolPace } from '../merge/pace';
import { shortHash } from '../names';
import { isDeterministic, repeatabilityOf } from '../trial/determinism';
import type { StopReason } from './events';
import { guidanceFor, isMeasuring, queuedCards, wantedArtifacts } from './guidance';
import { addHolder, explorerOf, trialsOf, undecidedTrials, type Holder } from './holders';
import { isNearlySpent, isOutOfTime } from './leasing';
import { pause, stop } from './standing';
import { mergeHasAnswered, openingOf, takesTurns, tellMerge, type RunState } from './state';
import { oracleIsSpent } from './tickets';

const FEWEST_PROPOSALS_IN_ROUND = 8;
/** With this many passes over the training tasks and no new edit, there is nothing left to propose. */
const BARREN_PASSES = 2;
const FEWEST_BARREN_ROLLOUTS = 60;
const TRAINING_ROLLOUTS_TO_SUSPECT_TARGET = 24;
/** A pool goes on filling while cards come this often, in training tasks, and up to this size. */
const GATHERING = { every: 8, most: 24 };

export function steerSearch(state: RunState): void {
  const { merge, settings } = state;
  const audited = mergeHasAnswered(state) && !merge.auditing;
  if (reachedTarget(state) && (audited || !merge.pace.auditsCommits)) return stop(state, 'target');
  measureIfPromising(state);

  const ending = reasonToEnd(state);
  const wanted = wantedArtifacts(state);
  const explorer = explorerOf(state);
  const exploring = state.holders.some((holder) => isExploring(state, holder));
  const outOfTime = isOutOfTime(state, {});
  const hold = ending !== undefined || wanted.length === 0;
  const isLate = isNearlySpent(state, 'queue');
  // The last trial begins while the last episodes end, so that their slots go straight to it.
  const isLastCall = outOfTime || isNearlySpent(state, 'probation') || (ending !== undefined && !exploring);
  const stage = isLastCall ? 'ending' : isLate ? 'late' : 'searching';
  setPace(state, {
    flush: isLastCall || isLate || takesTurns(state) || (hold && !exploring) || littleMoreIsComing(state),
    bulkAt: BULK_AT[state.search.doubtsProbation ? 'searching' : stage],
    gathering: exploring && isGathering(state),
  });

  // Another run's turn at the gate must not use up the time that is kept for the sealed test.
  const isQueued =
    merge.gate.holder?.run !== state.run.id && merge.gate.queue.some(({ run }) => run === state.run.id);
  if (outOfTime && isQueued && trialsOf(state).length === 0) return stop(state, 'budget');

  // Whatever is in the pool gets its trial first, and a commit may give the search new life.
  const settled =
    mergeHasAnswered(state) &&
    !merge.working &&
    undecidedTrials(state).every(({ assignment }) => assignment?.purpose === 'audit');
  // No trial is left that could move the head, so there is nothing to wait for.
  if (settled && !exploring) state.search.echoes = 0;
  if (hold && settled && audited && (!exploring || outOfTime || isTooLateForCards(state))) {
    if (merge.approvals.length > 0) awaitApproval(state);
    else if (ending !== undefined) return stop(state, ending);
  }

  // In rounds, `settled` is the barrier.
  const guided = explorer ?? (!hold && (settled || settings.mode === 'async') ? addHolder(state) : undefined);
  const guidance = guidanceFor(state, hold, wanted);
  if (guided && JSON.stringify(guidance) !== JSON.stringify(guided.guidance)) {
    guided.guidance = guidance;
    guided.guidanceChanged = true;
    // Guidance travels with a grant, so that the explorer's reports show whether it has been seen.
    delete guided.lease.lastGrant;
  }
}

function isExploring({ search }: RunState, { assignment, lease, guidance, handedOver }: Holder): boolean {
  const isHeld = !handedOver && isAtRest(lease) && search.episodes === 0 && guidance?.hold === true;
  return assignment === undefined && !isHeld && !isOutOfBudget(lease);
}

function awaitApproval(state: RunState): void {
  if (state.pauseReason !== undefined) return;
  const ids = state.merge.approvals.map(({ diff }) => shortHash(diff));
  pause(state, `change ${ids.join(', ')} waits for "ratchet approve" or "ratchet reject"`);
  state.awaitsApproval = true;
}

/** A new card would have no time to find a second task, and without one it wouldn't be tried. */
function isTooLateForCards(state: RunState): boolean {
  return state.search.doubtsProbation === true && isNearlySpent(state, 'cards');
}

function reasonToEnd(state: RunState): StopReason | undefined {
  const { settings, search } = state;
  const explorer = explorerOf(state);
  if (reachedTarget(state)) return 'target';
  if (settings.gated.length === settings.editable.length && oracleIsSpent(state)) return 'budget';
  if (isOutOfTime(state, {}) || isTooLateForCards(state) || (explorer && isOutOfBudget(explorer.lease)))
    return 'budget';
  const round = Math.max(FEWEST_PROPOSALS_IN_ROUND, settings.concurrency);
  if (search.settledSinceCommit >= (settings.patience ?? Infinity) * round) return 'patience';
  const barren = Math.max(FEWEST_BARREN_ROLLOUTS, BARREN_PASSES * openingOf(state).sizes.train);
  return search.exploredSinceNewEdit >= barren ? 'patience' : undefined;
}

function pairsInTrial(state: RunState): number {
  return trialPairCount(state.settings, openingOf(state).sizes, isDeterministic(state.search.memory.repeats));
}

function isGathering(state: RunState): boolean {
  const { settings, search } = state;
  const isRich =
    repeatabilityOf(search.memory.repeats) !== 'noisy' &&
    search.exploredSinceCard < Math.max(GATHERING.every, settings.concurrency);
  return settings.gathers && isRich && queuedCards(state).length < GATHERING.most;
}

/** Waiting for a full pool has by now cost about what an extra trial would. */
function littleMoreIsComing(state: RunState): boolean {
  return (
    queuedCards(state).length > 0 && state.search.exploredSinceCard >= Math.max(24, pairsInTrial(state) / 2)
  );
}

export function setPace(state: RunState, { flush, bulkAt, gathering }: PoolPace = state.merge.pace): void {
  const auditsCommits = state.settings.oracle.audits && !oracleIsSpent(state);
  const pace = { flush, bulkAt, gathering, paused: state.pauseReason !== undefined, auditsCommits };
  if (canonicalJson(pace) === canonicalJson(state.merge.pace)) return;
  state.merge.pace = pace;
  tellMerge(state, { type: 'pace', pace });
}

function reachedTarget({ search: { validation }, settings, head }: RunState): boolean {
  return (
    validation?.headAge === ageOf(head) && validation.complete && validation.score >= settings.target - 1e-9
  );
}

/** The target is checked on draws of the head's own, and only once cheaper scores suggest that it is met. */
function measureIfPromising(state: RunState): void {
  const { search, settings, head } = state;
  const validation = search.validation?.headAge === ageOf(head) ? search.validation : undefined;
  const training = search.training?.headAge === ageOf(head) ? search.training : undefined;
  if (validation?.measured || isMeasuring(state)) return;

  const enough = Math.min(TRAINING_ROLLOUTS_TO_SUSPECT_TARGET, openingOf(state).sizes.train);
  const scores = [
    validation?.score,
    training && training.rollouts >= enough ? training.total / training.rollouts : undefined,
  ];
  if (scores.some((score) => score !== undefined && score >= settings.target - 1e-9)) {
    const deterministic = isDeterministic(search.memory.repeats);
    addHolder(state, { purpose: 'measure', head, deterministic, pairs: pairsInTrial(state) });
  }
}
