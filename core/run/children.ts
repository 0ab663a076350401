// A run's children, each of which holds a lease.
import { openLease } from '../budget/lease-book';
import { callsPerPair } from '../budget/reserves';
import { NOTHING } from '../budget/resources';
import { plus } from '../budget/usage';
import { runWorkflowId } from '../names';
import type { Assignment } from '../trial/assignment';
import { withSpendingOf } from './spending';
import type { Child, RunState } from './state';

export function searcherOf(state: RunState): Child | undefined {
  return state.children.find((child) => child.assignment === undefined && !child.handedOver);
}

export function trialsOf(state: RunState): Child[] {
  return state.children.filter((child) => child.assignment !== undefined);
}

export function asksOracle({ assignment }: Pick<Child, 'assignment'>): boolean {
  return (
    assignment?.purpose === 'audit' ||
    (assignment?.purpose === 'pool' && assignment.ticket.purpose === 'oracle')
  );
}

/** The child is started when leases are next handed out. */
export function addChild(state: RunState, assignment?: Assignment): Child {
  const kind = assignment ? 'trial' : state.settings.mode === 'rounds' ? 'round' : 'loop';
  // A run that is started again must not take its old steps' names, and with them their spending.
  const restart = state.prior ? `${state.prior.progress}.` : '';
  const { concurrency } = state.settings;
  const child: Child = {
    id: `${runWorkflowId(state.run)}/${kind}-${restart}${++state.childrenStarted}`,
    assignment,
    lease: openLease({
      ...NOTHING,
      slots: Math.min(concurrency, assignment?.pairs ?? Infinity),
      calls: assignment
        ? Math.min(callsPerPair(state.settings) * assignment.pairs, 64 * concurrency)
        : 32 * concurrency,
    }),
    stopped: false,
  };
  state.children.push(child);
  return child;
}

export function closeChild(state: RunState, child: Child): void {
  state.children = state.children.filter((each) => each !== child);
  state.settledUsage = plus(state.settledUsage, child.lease.usage);
  state.settledSpending = withSpendingOf(state.settledSpending, [child]);
  if (asksOracle(child)) state.oracleCalls += child.lease.usage.calls;
}
