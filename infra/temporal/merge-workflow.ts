import {
  WithStartWorkflowOperation,
  type Client,
  type Workflow,
  type WorkflowStartOptions,
} from '@temporalio/client';
import type { MergeEnvelope } from '../../core/merge/messages';
import type { Answer, Order } from '../../core/merge/orders';
import { CONTROL_QUEUE, mergeWorkflowId, type LibraryRef } from '../../core/names';
import { MERGE_SIGNAL, ORDER_UPDATE } from '../../core/run/messages';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../../core/timing';
import { endIfOutdated } from './outdated';
import { sendUpdate } from './updates';

function startOptions(library: LibraryRef): WorkflowStartOptions {
  return {
    workflowId: mergeWorkflowId(library),
    taskQueue: CONTROL_QUEUE,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    args: [{ library }],
  };
}

/** Both start the library's merge workflow if it isn't running. */
export async function signalMerge(
  client: Client,
  library: LibraryRef,
  envelope: MergeEnvelope,
): Promise<void> {
  // A run's first message is its `join`. Later ones find the workflow that answered that.
  if (envelope.requests.some(({ type }) => type === 'join'))
    await endIfOutdated(client, mergeWorkflowId(library));
  await client.workflow.signalWithStart('merge', {
    ...startOptions(library),
    signal: MERGE_SIGNAL,
    signalArgs: [envelope],
  });
}

export async function orderMerge(client: Client, library: LibraryRef, order: Order): Promise<Answer> {
  await endIfOutdated(client, mergeWorkflowId(library));
  return sendUpdate(() =>
    client.workflow.executeUpdateWithStart<Workflow, Answer, [Order]>(ORDER_UPDATE, {
      args: [order],
      updateId: order.id,
      startWorkflowOperation: new WithStartWorkflowOperation('merge', {
        ...startOptions(library),
        workflowIdConflictPolicy: 'USE_EXISTING',
      }),
    }),
  );
}
