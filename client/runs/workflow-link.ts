import { randomUUID } from 'node:crypto';
import { WorkflowNotFoundError, WorkflowUpdateFailedError, type Client } from '@temporalio/client';
import { runWorkflowId, type RunRef } from '../../core/names';
import { COMMAND_UPDATE, type Command } from '../../core/run/messages';
import { sendUpdate } from '../../infra/temporal/updates';

/** The number of the first progress record that shows the command. Undefined if the run's workflow has closed. */
export async function sendCommand(
  client: Client,
  run: RunRef,
  command: Command,
  signal: AbortSignal,
): Promise<number | undefined> {
  const handle = client.workflow.getHandle(runWorkflowId(run));
  const updateId = randomUUID();
  const send = (): Promise<number> =>
    handle.executeUpdate<number, [Command]>(COMMAND_UPDATE, { args: [command], updateId });
  try {
    return await sendUpdate(() => client.withAbortSignal(signal, send), signal);
  } catch (error) {
    if (error instanceof WorkflowNotFoundError || error instanceof WorkflowUpdateFailedError)
      return undefined;
    throw error;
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
