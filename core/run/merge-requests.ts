// What a run asks of its library's merge workflow.
import { callsPerPair, mustPassCount, testTaskCount } from '../budget/reserves';
import { UNLIMITED } from '../budget/resources';
import type { MergeRequest } from '../merge/messages';
import type { Steering } from '../method/method';
import { triesEveryCommit } from './spec';
import { openingOf, tellMerge, totalUsage, type RunState } from './state';

export function joinRequest(
  { settings, merge, search, opening }: RunState,
  steering: Steering,
): MergeRequest {
  const exclusiveWork = settings.evaluation ? undefined : steering.exclusiveWork?.(settings);
  const landsUntried = settings.policies.staleness === 'full';
  const waiting = merge.approvals.map((approval) => ({
    ...approval,
    cards: search.pending.filter(({ id }) => approval.cards?.includes(id)),
  }));
  return {
    type: 'join',
    settings: { landsUntried, triesAll: triesEveryCommit(settings), exclusiveWork },
    waiting,
    hasBegun: opening !== undefined,
    behind: merge.behind,
  };
}

/** How many test rows the run has the calls for. */
export function testPairs(state: RunState, steering: Steering): number {
  const { settings } = state;
  if (steering.testPairs) return steering.testPairs(state);
  const left = (settings.budget.calls ?? UNLIMITED) - totalUsage(state).calls;
  return (
    state.testTasks ??
    Math.min(testTaskCount(settings, openingOf(state).sizes), Math.floor(left / callsPerPair(settings)))
  );
}

export function lookRequest(state: RunState, steering: Steering): MergeRequest {
  const pairs = testPairs(state, steering);
  // A run that had begun its test before it started again goes on with that one.
  const tasks = state.testTasks === undefined ? pairs - mustPassCount(state.settings) : 0;
  return { type: 'look', tasks, pairs, baseline: state.settings.match?.baseline, ...steering.look?.(state) };
}

export function requestConfirmation(state: RunState): void {
  const { test } = state;
  const tested = state.look?.tested;
  if (test && tested) tellMerge(state, { type: 'confirm', test, tested, promote: state.promoted });
}
