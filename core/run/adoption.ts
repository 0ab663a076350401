// For methods whose best goes to `dev` without a trial, and whose one child does all the searching.
import { snapshotOf } from '../artifacts/artifact';
import { isOutOfBudget } from '../budget/lease-book';
import { mapValues } from '../collections';
import type { Hash } from '../names';
import type { Assignment } from '../trial/assignment';
import { addChild, searcherOf } from './children';
import { guide } from './guidance';
import { isOutOfTime } from './leasing';
import { openingOf, tellMerge, type RunState } from './state';
import { stop } from './transitions';

const ADOPTIONS_REMEMBERED = 16;

/** Keeps one search going, from `start`, until the budget ends. */
export function superviseSearch(state: RunState, start: unknown): void {
  const searcher = searcherOf(state);
  if (isOutOfTime(state, {}) || (searcher && isOutOfBudget(searcher.lease))) stop(state, 'budget');
  else if (searcher === undefined) startSearch(state, start);
  else if (searcher.guidance?.slots !== state.settings.concurrency) guide(state, searcher, undefined);
}

export function startSearch(state: RunState, start: unknown, assignment?: Assignment): void {
  const searcher = addChild(state, assignment);
  searcher.start = start;
  guide(state, searcher, undefined);
}

/** With no content, the run's one artifact goes back to where it started. */
export function adopt(state: RunState, content: Hash | undefined, reason: string): void {
  const start = snapshotOf(openingOf(state).head);
  // A run that is started again has forgotten what it adopted, and takes `dev` for its own.
  const ours = state.adopted ?? Object.values({ ...start, ...(state.prior && snapshotOf(state.head)) });
  const snapshot = mapValues(start, (blob) => content ?? blob);
  const [blob = ''] = Object.values(snapshot);
  if (blob === ours.at(-1)) return;
  tellMerge(state, { type: 'adopt', snapshot, replaces: ours, reason });
  state.adopted = [...ours, blob].slice(-ADOPTIONS_REMEMBERED);
}
