// A run's side of descent: it keeps a search going, measures a promising head against the target, and decides when to stop.
import { ageOf } from '../artifacts/artifact';
import { isOutOfBudget } from '../budget/lease-book';
import { trialPairCount } from '../budget/reserves';
import { canonicalJson } from '../json';
import { shortHash } from '../names';
import { addChild, searcherOf, trialsOf } from './children';
import type { StopReason } from './events';
import { guide, reachedTarget } from './guidance';
import { isOutOfTime } from './leasing';
import { mergeHasAnswered, openingOf, tellMerge, type RunState } from './state';
import { oracleIsSpent } from './tickets';
import { pause, stop } from './transitions';

const FEWEST_PROPOSALS_IN_ROUND = 8;

export function steerSearch(state: RunState): void {
  const { merge, settings, search } = state;
  measureIfPromising(state);
  // Its successor waits for it to close, and reads what it has bought from the journal.
  for (const child of state.children)
    child.stopped ||= child.handedOver === true && isOutOfBudget(child.lease);
  // Another run's turn at the gate must not use up the time that is kept for the sealed test.
  const isQueued =
    merge.gate.holder?.run !== state.run.id && merge.gate.queue.some(({ run }) => run === state.run.id);
  if (isOutOfTime(state, {}) && isQueued && trialsOf(state).length === 0) return stop(state, 'budget');

  const isSettled =
    mergeHasAnswered(state) &&
    !merge.working &&
    trialsOf(state).every(({ assignment }) => assignment?.purpose === 'audit');
  // In rounds, that is the barrier.
  const searcher =
    searcherOf(state) ?? (isSettled || settings.mode === 'async' ? addChild(state) : undefined);
  if (searcher === undefined) return;
  guide(state, searcher, reasonToEnd(state));

  // A conclusion counts only if the search has heard all there is, since a commit or a refusal may give it new life.
  const { concluded, version } = search.standing ?? {};
  if (concluded === undefined || version !== searcher.guidance?.version || !isSettled || merge.auditing)
    return;
  if (merge.approvals.length > 0 && !reachedTarget(state)) awaitApproval(state);
  else if (concluded !== 'target' || reachedTarget(state))
    stop(state, reachedTarget(state) ? 'target' : concluded);
}

/** A run that stops between two rounds has one more, which only settles the edits that were still being measured. */
export function closeSearch(state: RunState): void {
  if (state.search.guided > 0 && searcherOf(state) === undefined)
    guide(state, addChild(state), state.stopReason);
}

function awaitApproval(state: RunState): void {
  if (state.pauseReason !== undefined) return;
  const ids = state.merge.approvals.map(({ diff }) => shortHash(diff));
  pause(state, `change ${ids.join(', ')} waits for "ratchet approve" or "ratchet reject"`);
  state.awaitsApproval = true;
}

function reasonToEnd(state: RunState): StopReason | undefined {
  const { settings, search } = state;
  const searcher = searcherOf(state);
  if (reachedTarget(state)) return 'target';
  if (settings.gated.length === settings.editable.length && oracleIsSpent(state)) return 'budget';
  if (isOutOfTime(state, {})) return 'budget';
  // New guidance is a grant that has yet to be seen, so the search would seem to have budget again until it answers.
  const wasSpent = searcher?.guidance?.ending === 'budget' && searcher.lease.starved;
  if (searcher && (wasSpent || isOutOfBudget(searcher.lease))) return 'budget';
  const round = Math.max(FEWEST_PROPOSALS_IN_ROUND, settings.concurrency);
  return search.settledSinceCommit >= (settings.patience ?? Infinity) * round ? 'patience' : undefined;
}

export function setPace(state: RunState): void {
  const pace = {
    paused: state.pauseReason !== undefined,
    auditsCommits: state.settings.oracle.audits && !oracleIsSpent(state),
  };
  if (canonicalJson(pace) === canonicalJson(state.merge.pace)) return;
  state.merge.pace = pace;
  tellMerge(state, { type: 'pace', pace });
}

/** The target is checked on draws of the head's own, and only once the search's scores suggest that it is met. */
function measureIfPromising(state: RunState): void {
  const { search, settings, head } = state;
  const isPromising = search.standing?.isPromising && ageOf(search.standing.head) === ageOf(head);
  const isMeasuring = trialsOf(state).some(({ assignment }) => assignment?.purpose === 'measure');
  if (isPromising && !isMeasuring && search.validation?.headAge !== ageOf(head))
    addChild(state, { purpose: 'measure', head, pairs: trialPairCount(settings, openingOf(state).sizes) });
}
