import type { HookSpec, ModelSpec, RunSpec } from './spec';

export type Roles = Pick<RunSpec, 'agent' | 'scorer' | 'oracle' | 'proposer' | 'policies'>;

/** The models and hooks that a run calls, by role. */
export function callees({
  agent,
  scorer,
  oracle,
  proposer,
}: Roles): [role: string, callee: ModelSpec | HookSpec][] {
  const roles = Object.entries({ agent, scorer, oracle, proposer }).map(
    ([role, callee]) => [role, callee?.kind === 'judge' ? callee.model : callee] as const,
  );
  return roles.flatMap(([role, callee]) =>
    callee === undefined || callee.kind === 'built-in' || callee.kind === 'examples' ? [] : [[role, callee]],
  );
}
