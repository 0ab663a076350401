import type { Contents } from '../artifacts/artifact';
import { isProse } from '../artifacts/splitting';
import type { CostModel } from '../budget/cost-model';
import { counted } from '../text';
import type { Callee, Roles, RunSpec } from './spec';

/** A sound set-up needs one of each. One that works half the time is stopped once in 256 runs. */
export const PREFLIGHT_TRIES = 8;

/** Begins the error of a run that was stopped before its search, for a fault in its set-up. */
export const CANNOT_WORK = 'this run cannot work: ';

/** Undefined for a run of hooks alone. Programs often start with no task passed, and their calls are seldom paid for. */
export function preflightFor(roles: Roles, called: Callee[]): { proposer: boolean } | undefined {
  const callsModel = called.some(
    ([, callee]) => callee.kind === 'model' || (callee.kind === 'command' && callee.preset !== undefined),
  );
  // A program's own function calls a model more often than not.
  return callsModel || roles.agent?.kind === 'function'
    ? { proposer: roles.proposer?.kind === 'model' }
    : undefined;
}

/** If an artifact is code, an agent that crashes may be the very thing that the search is to repair. */
export function mayRepairAgent(artifacts: RunSpec['artifacts'], contents: Contents): boolean {
  return Object.entries(artifacts).some(
    ([id, { strategy, fileName }]) => strategy === 'file-tree' || !isProse(fileName, contents[id] ?? ''),
  );
}

export function whyNothingRan({ costs }: { costs: CostModel }): string {
  const { tokens = 0, usd = 0 } = costs.rollout?.peak ?? {};
  const most = `${counted(tokens, 'token')}${usd > 0 ? ` and $${usd.toPrecision(2)}` : ''}`;
  return `the budget doesn't pay for one rollout. A request is sent only if its maximum can be paid, which here is ${most}. Raise the budget, or lower maxTokens.`;
}
