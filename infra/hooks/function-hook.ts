// Hooks that are functions of the program which began the run. The store has only their names, so that program lends them.
import { own } from '../../core/collections';
import { AccessError } from '../../core/errors';
import type { FunctionSpec, RunSpec } from '../../core/run/spec';
import { callUserFunction, type UserFunction } from './module-hook';
import type { HookOutcome } from './outcome';

export interface LentFunction {
  /** Takes a hook's request, and gives a hook's reply. */
  call: UserFunction;
  /** A run goes on only with the function that it began with, as far as this can tell. */
  source: string;
}

/** By the config's field. */
export type LentFunctions = Record<string, LentFunction>;

type Run = Pick<RunSpec, 'id' | 'createdAt'>;

const lent = new Map<string, LentFunctions>();
const keyOf = ({ id, createdAt }: Run): string => `${id} ${createdAt}`;

export function lendFunctions(run: Run, functions: LentFunctions | undefined): void {
  if (functions) lent.set(keyOf(run), functions);
}

export function returnFunctions(run: Run): void {
  lent.delete(keyOf(run));
}

export function lentFunction(run: Run, { name }: FunctionSpec): UserFunction {
  const found = own(lent.get(keyOf(run)) ?? {}, name);
  if (found) return found.call;
  throw new AccessError(
    `the ${name} of run ${run.id} is a function of the program that began it. Run that program again to go on.`,
  );
}

export function callFunctionHook(
  run: Run,
  hook: FunctionSpec,
  request: unknown,
  signal: AbortSignal,
): Promise<HookOutcome> {
  return callUserFunction(lentFunction(run, hook), { ...hook, who: `the ${hook.name}` }, request, signal);
}
