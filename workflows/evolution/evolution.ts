import { allHandlersFinished, CancellationScope, condition } from '@temporalio/workflow';
import type { Recovery } from '../../activities/runs/recover-run';
import { snapshotOf } from '../../core/artifacts/artifact';
import { most } from '../../core/budget/usage';
import { addChild, trialsOf } from '../../core/run/children';
import { recordSettlements } from '../../core/run/findings';
import { initialState } from '../../core/run/initial-state';
import { callsLeftForSearch } from '../../core/run/leasing';
import { joinRequest, lookRequest, requestConfirmation, testPairs } from '../../core/run/merge-requests';
import type { RunSettings } from '../../core/run/spec';
import {
  mergeHasAnswered,
  note,
  openingOf,
  tellMerge,
  totalUsage,
  type RunStart,
  type RunState,
} from '../../core/run/state';
import { statusOf } from '../../core/run/status';
import { closeSearch, steerSearch } from '../../core/run/steering';
import type { StoredStatus } from '../../core/run/stored-status';
import { fail, isAborted } from '../../core/run/transitions';
import { commitsEdits, steeringOf } from '../../methods/registry';
import { askFor, control } from '../activity-proxies';
import { Coordinator, type Carried } from './coordinator';

export type EvolutionInput = { start: RunStart } | Carried;

/** How often a run that waits for its library asks again. */
const JOIN_EVERY_MS = 1000;

/** One run: it owns the budget and the slots, decides when to stop, and has the result tested. */
export async function evolution(input: EvolutionInput): Promise<StoredStatus> {
  const run =
    'start' in input
      ? new Coordinator(initialState(input.start, steeringOf(input.start)), [])
      : new Coordinator(input.state, input.inbox);
  const { state, steering } = run;

  // Cancelling the workflow is taken as `ratchet cancel`, which winds the run down in order.
  return CancellationScope.nonCancellable(async () => {
    await join(run);
    if (state.opening && state.settings.evaluation) await evaluate(run, state.settings.evaluation);
    else if (state.opening) {
      if (state.settings.preflight && !state.prior?.calls) await check(run);
      if (!steering.skipsSearch?.(state.settings)) await search(run);
      await confirm(run);
      await conclude(run);
    }

    await run.phase('leaving', {
      begin: () => tellMerge(state, { type: 'leave' }),
      until: () => state.merge.outbox.length === 0 && state.children.length === 0,
    });
    if (Object.keys(state.outcomes).length > 0 && commitsEdits(state))
      state.edits = await control.reportEdits({
        run: state.run,
        recent: state.events.filter(({ type }) => type === 'card' || type === 'measured'),
      });
    await run.publish(true);
    await condition(allHandlersFinished);
    return statusOf(state, steering, true);
  });
}

async function join(run: Coordinator): Promise<void> {
  const { state, steering } = run;
  const isQueued = (): boolean => state.merge.behind !== undefined && !isAborted(state);
  let askedAt = Date.now();
  await run.phase('joining', {
    async begin() {
      if (state.prior)
        recover(state, await control.recoverRun({ run: state.run, wasOutdated: state.prior.wasOutdated }));
      tellMerge(state, joinRequest(state, steering));
    },
    steer() {
      if (isQueued() && mergeHasAnswered(state) && Date.now() - askedAt > JOIN_EVERY_MS) {
        askedAt = Date.now();
        tellMerge(state, joinRequest(state, steering));
      }
    },
    until: () => mergeHasAnswered(state) && !isQueued(),
  });
}

function recover(state: RunState, { usage, approvals, cards, untold, testTasks }: Recovery): void {
  state.settledUsage = most(state.settledUsage, usage);
  state.merge.approvals = approvals;
  state.testTasks = testTasks;
  Object.assign(state.search, { pending: [...cards], waiting: cards });
  recordSettlements(state, untold);
}

async function check(run: Coordinator): Promise<void> {
  const { state } = run;
  await run.phase('checking', {
    begin() {
      if (state.stopReason === undefined)
        addChild(state, { purpose: 'preflight', snapshot: snapshotOf(openingOf(state).head), pairs: 1 });
    },
    until: () => state.children.length === 0,
  });
}

async function search(run: Coordinator): Promise<void> {
  const { state, steering } = run;
  await run.phase('searching', {
    begin: () => steering.prepare?.(state, askFor(state.run)),
    steer: () => (steering.steer ? steering.steer(state) : steerSearch(state)),
    until: () => state.stopReason !== undefined,
  });
  await run.phase('stopping', {
    begin() {
      tellMerge(state, { type: 'withdraw' });
      if (commitsEdits(state)) closeSearch(state);
      for (const child of state.children) child.stopped = true;
    },
    // The last steps of a search that has spent its budget can change nothing, so they may end beside the sealed test.
    until: () =>
      (state.search.standing?.concluded === 'budget' ? trialsOf(state) : state.children).length === 0 &&
      mergeHasAnswered(state),
  });
}

/** The one look at the sealed test split: a pinned `dev` against a pinned `stable`. */
async function confirm(run: Coordinator): Promise<void> {
  const { state, steering } = run;

  await run.phase('looking', {
    begin() {
      if (!isAborted(state) && testPairs(state, steering) > 0) tellMerge(state, lookRequest(state, steering));
    },
    until: () => mergeHasAnswered(state),
  });
  const tested = state.look?.tested;
  if (tested === undefined) return;

  await run.phase('testing', {
    begin() {
      if (state.look?.recorded) return;
      const pairs = (state.testTasks = testPairs(state, steering));
      note(state, { type: 'testing', look: tested.look, tasks: pairs });
      state.finalTrial = addChild(state, { purpose: 'confirm', tested, pairs }).id;
    },
    until: () => state.children.length === 0,
  });

  await run.phase('recording', {
    async begin() {
      if (isAborted(state)) return;
      const { finalTrial: trial, look } = state;
      const answer = await control.concludeTest({ run: state.run, trial, tested, recorded: look?.recorded });
      state.test = answer.test;
      // A pair is not `stable` and `dev`, so its result moves neither.
      state.promoted = answer.promote && !steering.look?.(state).pair;
      if (answer.failure !== undefined) fail(state, answer.failure);
      requestConfirmation(state);
    },
    until: () => mergeHasAnswered(state),
  });
}

/** What the method does last. */
async function conclude(run: Coordinator): Promise<void> {
  const { state, steering } = run;
  await run.phase('rechecking', {
    begin: () => (isAborted(state) ? undefined : steering.recheck?.(state)),
    until: () => trialsOf(state).length === 0,
  });
  await run.phase('concluding', {
    begin: () => steering.conclude?.(state, askFor(state.run)),
    until: () => mergeHasAnswered(state),
  });
}

async function evaluate(
  run: Coordinator,
  { split, limit, explains }: NonNullable<RunSettings['evaluation']>,
): Promise<void> {
  const { state } = run;
  await run.phase('testing', {
    begin() {
      const { head, sizes } = openingOf(state);
      if (explains)
        return void addChild(state, {
          purpose: 'explain',
          head,
          pairs: Math.floor((callsLeftForSearch(state) + totalUsage(state).calls) / 2),
        });
      const pairs = Math.min(sizes[split], limit ?? Infinity);
      state.finalTrial = addChild(state, {
        purpose: 'evaluate',
        snapshot: snapshotOf(head),
        split,
        pairs,
      }).id;
    },
    until: () => state.children.length === 0,
  });
}
