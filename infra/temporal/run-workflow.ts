// Starting a run's workflow, afresh or from the store.
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import { CONTROL_QUEUE, runWorkflowId, type RunRef } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import type { RunStart } from '../../core/run/state';
import { isFinished } from '../../core/run/stored-status';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../../core/timing';
import type { RunRecords } from '../runs/run-records';
import { endIfOutdated, endOutdatedChildren } from './outdated';

/** Makes sure that an unfinished run has a workflow. If it has none that this release can run, a new one goes on from the store. */
export async function ensureWorkflow(
  client: Client,
  run: RunRef,
  { method, rolloutQueue, settings }: RunSpec,
  records: RunRecords,
): Promise<void> {
  const wasOutdated = await endIfOutdated(client, runWorkflowId(run));
  if (wasOutdated) await endOutdatedChildren(client, runWorkflowId(run));
  for (const workflowIdReusePolicy of ['ALLOW_DUPLICATE_FAILED_ONLY', 'ALLOW_DUPLICATE'] as const) {
    // A workflow stores its final status before it completes, so the second look can't miss it.
    const last = await records.progress.last();
    if (last && isFinished(last.value.status.status)) return;
    const prior = last && { progress: last.number, status: last.value.status, wasOutdated };
    const start: RunStart = { run, method, rolloutQueue, settings, prior };
    try {
      await client.workflow.start('evolution', {
        workflowId: runWorkflowId(run),
        taskQueue: CONTROL_QUEUE,
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        workflowIdConflictPolicy: 'USE_EXISTING',
        workflowIdReusePolicy,
        args: [{ start }],
      });
      return;
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }
}
