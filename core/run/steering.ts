// The decisions of a search in progress: when to explore, when to flush the pool, and when to stop.
import { ageOf } from '../artifacts/artifact';
import { isAtRest, isOutOfBudget } from '../budget/lease-book';
import { trialPairCount } from '../budget/reserves';
import { UNLIMITED } from '../budget/resources';
import { canonicalJson } from '../json';
import type { Guidance } from '../search/exploration';
import { isDeterministic } from '../trial/determinism';
import type { StopReason } from './events';
import { isOutOfTime } from './leasing';
import {
  addHolder,
  explorerOf,
  mergeHasAnswered,
  openingOf,
  stop,
  tellMerge,
  trialsOf,
  type RunState,
} from './state';

const FEWEST_PROPOSALS_IN_ROUND = 8;
/** With this many passes over the training tasks and no new edit, there is nothing left to propose. */
const BARREN_PASSES = 2;
const FEWEST_BARREN_ROLLOUTS = 60;
const TRAINING_ROLLOUTS_TO_SUSPECT_TARGET = 24;

export function steerSearch(state: RunState): void {
  if (reachedTarget(state)) return stop(state, 'target');
  measureIfPromising(state);

  const ending = reasonToEnd(state);
  const explorer = explorerOf(state);
  const exploring =
    explorer !== undefined &&
    !(isAtRest(explorer.lease) && state.search.episodes === 0 && explorer.guidance?.hold) &&
    !isOutOfBudget(explorer.lease);
  const outOfTime = isOutOfTime(state, {});
  setPace(state, (ending !== undefined && !exploring) || outOfTime || littleMoreIsComing(state));

  // Whatever is in the pool gets its trial first, and a commit may give the search new life.
  const settled = mergeHasAnswered(state) && !state.merge.working && trialsOf(state).length === 0;
  if (ending !== undefined && settled && (!exploring || outOfTime)) return stop(state, ending);

  // In rounds, `settled` is the barrier.
  const mayBegin = ending === undefined && (settled || state.settings.mode === 'async');
  const guided = explorer ?? (mayBegin ? addHolder(state) : undefined);
  const guidance = guidanceFor(state, ending !== undefined);
  if (guided && canonicalJson(guidance) !== canonicalJson(guided.guidance ?? null)) {
    guided.guidance = guidance;
    guided.guidanceChanged = true;
    // Guidance travels with a grant, so that the explorer's reports show whether it has been seen.
    delete guided.lease.lastGrant;
  }
}

function reasonToEnd(state: RunState): StopReason | undefined {
  const { settings, search } = state;
  const explorer = explorerOf(state);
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
  const paused = state.pauseReason !== undefined;
  if (state.merge.pace.flush === flush && state.merge.pace.paused === paused) return;
  state.merge.pace = { flush, paused };
  tellMerge(state, { type: 'pace', flush, paused });
}

function guidanceFor(state: RunState, ending: boolean): Guidance {
  const { settings, search } = state;
  const { concurrency, budget, backlog } = settings;
  // All lanes' episodes together stay a small part of the budget and of the training split.
  const episodeTasks =
    Math.min((budget.calls ?? UNLIMITED) / 100, openingOf(state).sizes.train) / concurrency;
  return {
    head: state.head,
    hold: ending || (state.merge.working && search.pending.length >= backlog),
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
