import { clamp } from 'es-toolkit/math';

// These bound how long a run stands still after a worker dies.
export const HEARTBEAT_TIMEOUT_MS = 8000;
export const HEARTBEATS_PER_TIMEOUT = 4;
export const WORKFLOW_TASK_TIMEOUT_MS = 8000;
export const STICKY_TIMEOUT_MS = 2000;

/** Each heartbeat is a write to Temporal's database, so a wide run sends them less often. */
export function heartbeatTimeoutMs(concurrency: number): number {
  return clamp(100 * concurrency, HEARTBEAT_TIMEOUT_MS, 60_000);
}

/**
 * A worker that takes over a search must replay its statistics within one workflow task, or it starts again for ever.
 * That takes about 1 ms for each call in the search's history.
 */
export function searchTaskTimeoutMs(calls = Infinity): number {
  return clamp(5 * calls, WORKFLOW_TASK_TIMEOUT_MS, 60_000);
}
