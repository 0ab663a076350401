// These bound how long a run stands still after a worker dies.
export const HEARTBEAT_TIMEOUT_MS = 8000;
export const HEARTBEAT_INTERVAL_MS = 1000;
export const WORKFLOW_TASK_TIMEOUT_MS = 8000;
export const STICKY_TIMEOUT_MS = 2000;
