// For methods whose best goes to `dev` without a trial, and whose one child does all the searching.
import { snapshotOf } from '../artifacts/artifact';
import { isOutOfBudget } from '../budget/lease-book';
import { mapValues } from '../collections';
import type { Hash } from '../names';
import { addHolder, explorerOf } from './holders';
import { isOutOfTime } from './leasing';
import { stop } from './standing';
import { openingOf, tellMerge, type RunState } from './state';

const ADOPTIONS_REMEMBERED = 16;

export function steerSearcher(state: RunState): void {
  const searcher = explorerOf(state);
  if (isOutOfTime(state, {}) || (searcher && isOutOfBudget(searcher.lease))) stop(state, 'budget');
  else if (searcher === undefined) addHolder(state);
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
