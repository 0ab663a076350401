import { workflowInfo } from '@temporalio/workflow';

/** Time to continue as new. The server suggests it at 4,096 events or 4 MiB unless it is set otherwise. */
export function historyIsLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > 5000;
}
