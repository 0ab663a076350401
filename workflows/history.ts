import { workflowInfo } from '@temporalio/workflow';

const MOST_EVENTS = 5000;
/** A step takes about seven events. The server ends a workflow at 51,200 events or 50 MiB. */
const WIDE = { slots: 100, eventsPerSlot: 40, mostEvents: 12_000, mostBytes: 24 * 2 ** 20 };

/** Time to continue as new. The server suggests it at 4,096 events or 4 MiB unless it is set otherwise. */
export function historyIsLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MOST_EVENTS;
}

/**
 * A handover passes each slot on through the run, which costs more than a step. So a wide search first uses each slot
 * several times, and one that is near its end goes on a little longer.
 */
export function isHandoverDue(slots: number, isNearEnd: boolean): boolean {
  const { historyLength, historySize } = workflowInfo();
  if (historySize > WIDE.mostBytes) return true;
  const wide = slots > WIDE.slots ? Math.min(WIDE.eventsPerSlot * slots, WIDE.mostEvents) : 0;
  return historyIsLong() && historyLength >= (isNearEnd ? Math.max(MOST_EVENTS, 1.25 * wide) : wide);
}
