import {
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  type SignalDefinition,
} from '@temporalio/workflow';
import type { MergeMessage } from '../core/merge/messages';
import {
  INSTRUCTION_SIGNAL,
  MERGE_SIGNAL,
  RUN_SIGNAL,
  type Instruction,
  type RunMessage,
} from '../core/run/messages';

export const runSignal = defineSignal<[RunMessage]>(RUN_SIGNAL);
export const instructionSignal = defineSignal<[Instruction]>(INSTRUCTION_SIGNAL);
export const mergeSignal = defineSignal<[MergeMessage]>(MERGE_SIGNAL);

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
