import { allHandlersFinished, condition, continueAsNew, setHandler } from '@temporalio/workflow';
import type { MergeMessage } from '../../core/merge/messages';
import type { Answer } from '../../core/merge/orders';
import { freshMergeState, type MergeState } from '../../core/merge/state';
import { runWorkflowId, type LibraryRef } from '../../core/names';
import { control } from '../activity-proxies';
import { historyIsLong } from '../history';
import { mergeSignal, orderUpdate, runSignal, send } from '../messages';
import type { MergeContext } from './context';
import { callRoll, handle } from './process';

export interface MergeInput {
  library: LibraryRef;
  /** Present after continue-as-new. */
  carried?: { state: MergeState; inbox: MergeMessage[] };
}

/** How long members may be silent before they are asked whether they still exist. */
const ROLL_CALL_MS = 60_000;

/** A library's only writer. It is started by its first message, and ends when its last run has left. */
export async function merge({ library, carried }: MergeInput): Promise<void> {
  const inbox = carried?.inbox ?? [];
  setHandler(mergeSignal, (message) => void inbox.push(message));
  setHandler(orderUpdate, (order) => new Promise<Answer>((reply) => inbox.push({ order, reply })));
  // Epochs begin above any that an earlier execution can have reached, so that its late verdicts are refused.
  const state = carried?.state ?? freshMergeState(await control.recoverLibrary(library), Date.now());
  const context: MergeContext = {
    library,
    state,
    activities: control,
    notify: (run, notice) => send(runWorkflowId({ tenant: library.tenant, id: run }), runSignal, { notice }),
  };

  let rollCallAt = Date.now() + ROLL_CALL_MS;
  while (inbox.length > 0 || state.members.length > 0) {
    await condition(() => inbox.length > 0, Math.max(1, rollCallAt - Date.now()));
    if (Date.now() >= rollCallAt) {
      callRoll(state);
      rollCallAt = Date.now() + ROLL_CALL_MS;
    }
    // A bounded helping, so that a flood of messages can't keep the history from rolling over.
    await handle(context, inbox.splice(0, 32));
    // An order is answered by the workflow that took it.
    await condition(() => allHandlersFinished() || inbox.length > 0);
    if (historyIsLong() && allHandlersFinished())
      await continueAsNew<typeof merge>({ library, carried: { state, inbox } });
  }
}
