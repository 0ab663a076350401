import { ActivityCancellationType, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { ControlActivities, RolloutActivities } from '../activities';
import type { Ask } from '../core/method/extensions';
import type { RunRef } from '../core/names';
import { HEARTBEAT_TIMEOUT_MS, heartbeatTimeoutMs } from '../core/timing';
import type { ChildInput } from './child-input';

// Every activity is idempotent, so a dead worker or a store that is down is always worth another attempt.
const retry = { initialInterval: '200 ms', maximumInterval: '5 s' } as const;

export const control = proxyActivities<ControlActivities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
  retry,
});

/** Lower goes first. */
export const TRIAL_PRIORITY = 2;
export const EXPLORATION_PRIORITY = 4;

/** With `patienceMs`, a step fails if no worker has taken it by then. */
export function rolloutActivities(
  { rolloutQueue, settings }: Pick<ChildInput, 'rolloutQueue' | 'settings'>,
  priorityKey: number,
  patienceMs?: number,
): RolloutActivities {
  return proxyActivities<RolloutActivities>({
    taskQueue: rolloutQueue,
    // A child's id begins with its run's.
    priority: {
      priorityKey,
      fairnessKey: workflowInfo()
        .workflowId.replace(/\/[^/]*$/, '')
        .slice(-64),
    },
    scheduleToStartTimeout: patienceMs,
    // Each call has a deadline of its own; the heartbeat is what notices a dead worker.
    startToCloseTimeout: '30 days',
    heartbeatTimeout: heartbeatTimeoutMs(settings.concurrency),
    // A cancelled step still has to say what it spent.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry,
  });
}

/** A method's steps that cost nothing. */
export function askFor(run: RunRef): Ask {
  return (name, input) => (control[name] as (input: object) => Promise<never>)({ run, ...input });
}
