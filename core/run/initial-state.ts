import { NO_USAGE } from '../budget/usage';
import { FIRST_PACE } from '../merge/pace';
import type { Steering } from '../method/method';
import { NO_DURATIONS } from '../search/durations';
import type { RunStart, RunState } from './state';

export function initialState({ prior, ...start }: RunStart, steering: Steering): RunState {
  const last = prior?.status;
  const { budget, concurrency, followsFleet } = last ?? start.settings;
  const state: RunState = {
    ...start,
    settings: {
      ...start.settings,
      budget,
      concurrency,
      followsFleet,
      budgeting: steering.budgeting?.(start.settings),
    },
    prior: prior && {
      progress: prior.progress,
      calls: prior.status.usage.calls,
      wasOutdated: prior.wasOutdated,
    },
    phase: 'new',
    head: {},
    children: [],
    childrenStarted: 0,
    settledUsage: last?.usage ?? NO_USAGE,
    settledSpending: last?.spending,
    oracleCalls: last?.oracle.calls ?? 0,
    costs: {},
    merge: {
      outbox: [],
      owed: [],
      sent: 0,
      acknowledged: 0,
      working: false,
      auditing: false,
      approvals: last?.approvals ?? [],
      gate: { holder: null, queue: [] },
      pace: FIRST_PACE,
      sentAt: 0,
    },
    search: {
      pending: [],
      answers: [],
      answered: 0,
      guided: 0,
      settledSinceCommit: 0,
      durations: NO_DURATIONS,
    },
    outcomes: last?.outcomes ?? {},
    faults: last?.faults ?? { agentErrors: 0 },
    pauseReason: last?.pauseReason,
    // A search that had ended must not move the head again, or its sealed test would be lost.
    stopReason: last?.stopReason,
    error: last?.error,
    awaitsApproval: last?.pauseReason !== undefined && last.approvals.length > 0,
    resumes: 0,
    promoted: false,
    activeMs: last?.activeMs ?? 0,
    events: [],
    progressRecords: prior?.progress ?? 0,
  };
  if (last) steering.restore?.(state, last);
  return state;
}
