// The decisions of a search in progress: when to explore, when to flush the pool, and when to stop.
import { ageOf } from '../artifacts/artifact';
import { isAtRest, isOutOfBudget } from '../budget/lease-book';
import { trialPairCount } from '../budget/reserves';
import { UNLIMITED } from '../budget/resources';
import { canonicalJson } from '../json';
import { shortHash } from '../names';
import type { Guidance } from '../search/exploration';
import { isDeterministic } from '../trial/determinism';
import type { StopReason } from './events';
import { isOutOfTime } from './leasing';
import {
  addHolder,
  explorerOf,
  mergeHasAnswered,
  openingOf,
  pause,
  stop,
  tellMerge,
  trialsOf,
  type RunState,
} from './state';
import { oracleIsSpent } from './tickets';

const FEWEST_PROPOSALS_IN_ROUND = 8;
/** With this many passes over the training tasks and no new edit, there is nothing left to propose. */
const BARREN_PASSES = 2;
const FEWEST_BARREN_ROLLOUTS = 60;
const TRAINING_ROLLOUTS_TO_SUSPECT_TARGET = 24;

export function steerSearch(state: RunState): void {
  const { merge, settings } = state;
  const audited = mergeHasAnswered(state) && !merge.auditing;
  if (reachedTarget(state) && (audited || !merge.pace.auditsCommits)) return stop(state, 'target');
  measureIfPromising(state);

  const [ending, wanted] = [reasonToEnd(state), wantedArtifacts(state)];
  const explorer = explorerOf(state);
  const exploring =
    explorer !== undefined &&
    !(isAtRest(explorer.lease) && state.search.episodes === 0 && explorer.guidance?.hold) &&
    !isOutOfBudget(explorer.lease);
  const [outOfTime, hold] = [isOutOfTime(state, {}), ending !== undefined || wanted.length === 0];
  setPace(state, (hold && !exploring) || outOfTime || littleMoreIsComing(state));

  // Another run's turn at the gate must not use up the time that is kept for the sealed test.
  const isQueued =
    merge.gate.holder?.run !== state.run.id && merge.gate.queue.some(({ run }) => run === state.run.id);
  if (outOfTime && isQueued && trialsOf(state).length === 0) return stop(state, 'budget');

  // Whatever is in the pool gets its trial first, and a commit may give the search new life.
  const settled =
    mergeHasAnswered(state) &&
    !merge.working &&
    trialsOf(state).every(({ assignment }) => assignment?.purpose === 'audit');
  if (hold && settled && audited && (!exploring || outOfTime)) {
    if (merge.approvals.length > 0) awaitApproval(state);
    else if (ending !== undefined) return stop(state, ending);
  }

  // In rounds, `settled` is the barrier.
  const guided = explorer ?? (!hold && (settled || settings.mode === 'async') ? addHolder(state) : undefined);
  const guidance = guidanceFor(state, hold, wanted);
  if (guided && canonicalJson(guidance) !== canonicalJson(guided.guidance ?? null)) {
    guided.guidance = guidance;
    guided.guidanceChanged = true;
    // Guidance travels with a grant, so that the explorer's reports show whether it has been seen.
    delete guided.lease.lastGrant;
  }
}

function awaitApproval(state: RunState): void {
  if (state.pauseReason !== undefined) return;
  const ids = state.merge.approvals.map(({ diff }) => shortHash(diff));
  pause(state, `change ${ids.join(', ')} waits for "ratchet approve" or "ratchet reject"`);
  state.awaitsApproval = true;
}

/** An artifact whose cards are backed up, or can't land, gets no more proposals. The others go on. */
function wantedArtifacts(state: RunState): string[] {
  const { settings, merge, search } = state;
  const isBackedUp = (id: string): boolean =>
    merge.working && search.pending.filter((card) => card.artifacts.includes(id)).length >= settings.backlog;
  const isStuck = (id: string): boolean =>
    merge.approvals.some(({ artifacts }) => artifacts.includes(id)) ||
    (settings.gated.includes(id) && oracleIsSpent(state));
  // A proposer may answer for another artifact than it was asked about.
  if (merge.working && search.pending.length >= settings.backlog * settings.editable.length) return [];
  return settings.editable.filter((id) => !isBackedUp(id) && !isStuck(id));
}

function reasonToEnd(state: RunState): StopReason | undefined {
  const { settings, search } = state;
  const explorer = explorerOf(state);
  if (reachedTarget(state)) return 'target';
  if (settings.gated.length === settings.editable.length && oracleIsSpent(state)) return 'budget';
  if (isOutOfTime(state, {}) || (explorer && isOutOfBudget(explorer.lease))) return 'budget';
  const round = Math.max(FEWEST_PROPOSALS_IN_ROUND, settings.concurrency);
  if (search.settledSinceCommit >= (settings.patience ?? Infinity) * round) return 'patience';
  const barren = Math.max(FEWEST_BARREN_ROLLOUTS, BARREN_PASSES * openingOf(state).sizes.train);
  return search.exploredSinceNewEdit >= barren ? 'patience' : undefined;
}

function pairsInTrial(state: RunState): number {
  return trialPairCount(state.settings, openingOf(state).sizes, isDeterministic(state.search.memory.repeats));
}

/** Waiting for a full pool has by now cost about what an extra trial would. */
function littleMoreIsComing(state: RunState): boolean {
  return (
    state.search.pending.length > 0 && state.search.exploredSinceCard >= Math.max(24, pairsInTrial(state) / 2)
  );
}

export function setPace(state: RunState, flush = state.merge.pace.flush): void {
  const auditsCommits = state.settings.oracle.audits && !oracleIsSpent(state);
  const pace = { flush, paused: state.pauseReason !== undefined, auditsCommits };
  if (canonicalJson(pace) === canonicalJson(state.merge.pace)) return;
  state.merge.pace = pace;
  tellMerge(state, { type: 'pace', pace });
}

function guidanceFor(state: RunState, hold: boolean, editable: string[]): Guidance {
  const { settings, search } = state;
  const { concurrency, budget } = settings;
  // All lanes' episodes together stay a small part of the budget and of the training split.
  const episodeTasks =
    Math.min((budget.calls ?? UNLIMITED) / 100, openingOf(state).sizes.train) / concurrency;
  return {
    head: state.head,
    hold,
    editable,
    refused: search.refused,
    concurrency,
    episodeTasks: Math.max(1, Math.floor(episodeTasks)),
    blocked: [...search.closedEdits, ...search.pending.map((card) => card.edit)],
  };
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
  if (validation?.measured || trialsOf(state).some(({ assignment }) => assignment?.purpose === 'measure'))
    return;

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
