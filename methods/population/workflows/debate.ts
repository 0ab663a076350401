import {
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { learn } from '../../../core/budget/cost-model';
import type { Paid, Receipt, Terms } from '../../../core/budget/metering';
import type { Spend } from '../../../core/budget/resources';
import { minus, NO_USAGE, plus } from '../../../core/budget/usage';
import { stepName, type Hash } from '../../../core/names';
import { EXPLORATION_PRIORITY, rolloutActivities } from '../../../workflows/activity-proxies';
import type { ChildInput } from '../../../workflows/child-input';
import { send } from '../../../workflows/messages';
import type { Phase } from '../debate/transcript';
import { BREEDING, type DebatePlan, type DebateProgress } from '../records';

export interface DebateInput extends Pick<ChildInput, 'scope' | 'settings' | 'rolloutQueue'> {
  /** A sub-debate starts from the opening that its parent wrote. */
  start: DebatePlan | Hash;
  /** What its turns are journalled under. */
  name: string;
  terms: Terms;
}

/** The finished transcript; absent if the debate halted. */
export type DebateResult = Paid<Hash | undefined>;

const adjournSignal = defineSignal<[null]>('adjourn');

/**
 * One debate, in one slot. To its caller it is a step like any other: it spends within its terms and returns a
 * receipt, and if it halts it is started again and replays its journal.
 */
export async function debate(input: DebateInput): Promise<DebateResult> {
  const { scope, start, terms } = input;
  const activities = rolloutActivities(input, EXPLORATION_PRIORITY);
  const receipt: Receipt = { usage: NO_USAGE, failedRequests: 0, advanced: false, costs: {} };
  let progress: DebateProgress | undefined;
  let steps = 0;
  let isAdjourned = false;
  setHandler(adjournSignal, () => void (isAdjourned = true));
  CancellationScope.current().cancelRequested.catch(() => (isAdjourned = true));

  /** Each part pays in a name of its own, out of what the parts before it have left. */
  async function spend<T>(run: (part: Terms, name: string) => Promise<Paid<T>>): Promise<T | undefined> {
    const part = {
      ...terms,
      payer: `${terms.payer}/${++steps}`,
      allowance: minus<Spend>(terms.allowance, receipt.usage),
    };
    let paid: Paid<T> | undefined;
    while (!isAdjourned && (paid === undefined || paid.halt?.kind === 'yield')) {
      const now = await run(part, `${input.name}/${steps}`).catch((error: unknown) =>
        isCancellation(error) ? undefined : Promise.reject(error as Error),
      );
      if (now === undefined) break;
      paid = now;
      receipt.failedRequests += now.failedRequests;
      receipt.advanced ||= now.advanced;
      receipt.costs = learn(receipt.costs, now.costs);
    }
    receipt.usage = plus(receipt.usage, paid?.usage ?? NO_USAGE);
    receipt.halt = paid ? paid.halt : { kind: 'yield' };
    return receipt.halt ? undefined : paid?.value;
  }

  const isDue = (phase: Phase): boolean =>
    receipt.halt === undefined && (progress?.next ?? 'propose') === phase;

  async function hold(phase: Phase, settled?: Hash): Promise<void> {
    if (!isDue(phase)) return;
    const from = progress?.transcript ?? start;
    progress =
      (await spend((part, name) => activities.holdPhase({ ...scope, terms: part, name, from, settled }))) ??
      progress;
  }

  async function holdSubDebate(): Promise<Hash | undefined> {
    const child = progress?.child;
    const id = `${workflowInfo().workflowId}.${steps}`;
    return child === undefined || !isDue('merge')
      ? undefined
      : spend((part, name) =>
          callDebate(id, { ...input, start: child, name, terms: part }, () => isAdjourned),
        );
  }

  await hold('propose');
  await hold('critique');
  while (isDue('spawn')) {
    await hold('spawn');
    await hold('merge', await holdSubDebate());
  }
  await hold('revise');
  await hold('evolve');
  await hold('vote');
  return { ...receipt, value: receipt.halt ? undefined : progress?.transcript };
}

/** Each dispatch is a child of its own. */
export function debateStep(
  { scope, settings, rolloutQueue }: ChildInput,
  isRunning: () => boolean,
): (input: { planned: DebatePlan; terms: Terms }) => Promise<DebateResult> {
  let dispatches = 0;
  return ({ planned: start, terms }) => {
    const id = `${workflowInfo().workflowId}-debate-${start.id.split('-').slice(-2).join('-')}-${++dispatches}`;
    const name = stepName(scope.run, BREEDING, start.step);
    return callDebate(id, { scope, settings, rolloutQueue, start, name, terms }, () => !isRunning());
  };
}

/** Runs a debate as a child. Once `mustAdjourn`, it ends with the turn in flight. */
async function callDebate(
  workflowId: string,
  input: DebateInput,
  mustAdjourn: () => boolean,
): Promise<DebateResult> {
  const child = await startChild(debate, {
    workflowId,
    args: [input],
    workflowTaskTimeout: workflowInfo().taskTimeoutMs,
  });
  let hasEnded = false;
  const result = child.result().finally(() => (hasEnded = true));
  void CancellationScope.nonCancellable(async () => {
    await condition(() => hasEnded || mustAdjourn());
    if (!hasEnded) await send(workflowId, adjournSignal, null);
  });
  return result;
}
