import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { CONTROL_QUEUE, runWorkflowId, type RunRef } from '../../core/names';
import { RUN_SIGNAL, type Control, type RunMessage } from '../../core/run/messages';
import type { RunSpec } from '../../core/run/spec';
import type { RunStart } from '../../core/run/state';
import { isFinished } from '../../core/run/status';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../../core/timing';
import type { RunRecords } from '../../infra/runs/run-records';
import type { evolution } from '../../workflows';

/** Makes sure that an unfinished run has a workflow. If Temporal has lost it, a new one goes on from the store. */
export async function ensureWorkflow(
  client: Client,
  run: RunRef,
  spec: RunSpec,
  records: RunRecords,
): Promise<void> {
  for (const workflowIdReusePolicy of ['ALLOW_DUPLICATE_FAILED_ONLY', 'ALLOW_DUPLICATE'] as const) {
    // A workflow stores its final status before it completes, so the second look can't miss it.
    const last = await records.progress.last();
    const status = last?.value.status;
    if (status && isFinished(status.status)) return;
    const start: RunStart = {
      run,
      rolloutQueue: spec.rolloutQueue,
      settings: status
        ? {
            ...spec.settings,
            budget: status.budget,
            concurrency: status.concurrency,
            followsFleet: status.followsFleet,
          }
        : spec.settings,
      prior: last && {
        progress: last.number,
        usage: last.value.status.usage,
        activeMs: last.value.status.activeMs,
        oracleCalls: last.value.status.oracle.calls,
        spending: last.value.status.spending,
        population: last.value.status.population,
        training: last.value.status.decision?.training,
      },
    };
    try {
      await client.workflow.start<typeof evolution>('evolution', {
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

/** Does nothing if the run has just finished. */
export async function sendControl(client: Client, run: RunRef, control: Control): Promise<void> {
  try {
    await client.workflow.getHandle(runWorkflowId(run)).signal<[RunMessage]>(RUN_SIGNAL, { control });
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}

/** False only if Temporal answers that the workflow is not running. */
export async function isRunning(client: Client, run: RunRef): Promise<boolean> {
  const describe = (): Promise<{ status: { name: string } }> =>
    client.workflow.getHandle(runWorkflowId(run)).describe();
  return client.withDeadline(Date.now() + 1000, describe).then(
    ({ status }) => ['RUNNING', 'CONTINUED_AS_NEW'].includes(status.name),
    (error: unknown) => !(error instanceof WorkflowNotFoundError),
  );
}
