import { ageOf, sameContent } from '../artifacts/artifact';
import { isAtRest } from '../budget/lease-book';
import type { Steering } from '../method/method';
import { isConfirmed } from '../statistics/confirmation';
import { withSpendingOf } from './spending';
import { totalUsage, type Phase, type RunState } from './state';
import type { RunPhase, RunVerdict, StoredStatus } from './stored-status';
import { oracleIsSpent } from './tickets';

const PUBLIC_PHASES: Record<Phase, RunPhase> = {
  new: 'starting',
  joining: 'starting',
  checking: 'starting',
  searching: 'searching',
  stopping: 'searching',
  looking: 'testing',
  testing: 'testing',
  recording: 'testing',
  rechecking: 'testing',
  concluding: 'testing',
  leaving: 'testing',
};

/** A pause has taken effect once no call is in flight. */
export function isResting({ pauseReason, rested, children }: RunState): boolean {
  if (pauseReason === undefined) return false;
  return (
    rested === true ||
    children.every(({ lease }) => isAtRest(lease) && lease.lastGrant?.directive === 'pause')
  );
}

export function statusOf(state: RunState, steering: Steering, finished: boolean): StoredStatus {
  const { opening, test, stopReason, settings } = state;
  const { head = state.head, ...own } = steering.status?.(state) ?? {};
  const ending = stopReason === 'cancelled' ? 'cancelled' : stopReason === 'error' ? 'failed' : 'completed';
  const status = finished ? ending : isResting(state) ? 'paused' : 'running';
  return {
    status,
    phase: finished ? 'finished' : PUBLIC_PHASES[state.phase],
    pauseReason: finished ? undefined : state.pauseReason,
    stopReason,
    error: state.error,
    verdict: verdictOf({ ...state, head }),
    head,
    start: opening && {
      head: opening.head,
      from: opening.startedFrom,
      sizes: opening.sizes,
      overruled: opening.overruled,
    },
    test: test ?? null,
    promoted: state.promoted,
    testTasks: state.testTasks,
    untested:
      status === 'completed' && settings.confirm && !test && verdictOf({ ...state, head }) === 'unconfirmed',
    score: scoreOf(state),
    usage: totalUsage(state),
    spending: withSpendingOf(state.settledSpending, state.children),
    budget: settings.budget,
    concurrency: settings.concurrency,
    followsFleet: settings.followsFleet,
    activeMs: state.activeMs,
    outcomes: state.outcomes,
    faults: state.faults,
    gate: finished ? { holder: null, queue: [] } : state.merge.gate,
    approvals: finished ? [] : state.merge.approvals,
    oracle: {
      calls: state.oracleCalls,
      budget: settings.oracle.budget,
      spent: opening !== undefined && oracleIsSpent(state),
    },
    finalTrial: state.finalTrial,
    edits: state.edits,
    explanation: state.explanation,
    ...own,
  };
}

function verdictOf({ test, opening, head }: RunState): RunVerdict {
  if (test) return isConfirmed(test) ? 'confirmed' : 'unconfirmed';
  return opening === undefined || sameContent(opening.head, head) ? 'unchanged' : 'unconfirmed';
}

function scoreOf({ search: { validation, standing }, head }: RunState): StoredStatus['score'] {
  if (validation?.complete && validation.headAge === ageOf(head))
    return { split: 'validation', value: validation.score, tasks: validation.tasks };
  return standing?.score && { split: 'train', ...standing.score };
}
