import {
  defineQuery,
  defineSignal,
  defineUpdate,
  getExternalWorkflowHandle,
  isCancellation,
  type SignalDefinition,
} from '@temporalio/workflow';
import type { MergeEnvelope } from '../core/merge/messages';
import type { Answer, Order } from '../core/merge/orders';
import {
  COMMAND_UPDATE,
  INSTRUCTION_SIGNAL,
  MERGE_SIGNAL,
  ORDER_UPDATE,
  RUN_SIGNAL,
  type Command,
  type Instruction,
  type RunMessage,
} from '../core/run/messages';
import type { StoredStatus } from '../core/run/stored-status';

export const runSignal = defineSignal<[RunMessage]>(RUN_SIGNAL);
export const instructionSignal = defineSignal<[Instruction]>(INSTRUCTION_SIGNAL);
export const mergeSignal = defineSignal<[MergeEnvelope]>(MERGE_SIGNAL);

/** Answers with the number of the first progress record that shows the command. */
export const commandUpdate = defineUpdate<number, [Command]>(COMMAND_UPDATE);
export const orderUpdate = defineUpdate<Answer, [Order]>(ORDER_UPDATE);
export const statusQuery = defineQuery<StoredStatus>('status');

/** By id alone, so that it finds a workflow that has continued as new. False if the workflow is gone. */
export async function send<T>(
  workflowId: string,
  signal: SignalDefinition<[T]>,
  message: T,
): Promise<boolean> {
  try {
    await getExternalWorkflowHandle(workflowId).signal(signal, message);
    return true;
  } catch (error) {
    if (isCancellation(error)) throw error;
    return false;
  }
}
