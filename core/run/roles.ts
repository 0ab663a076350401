import type { HookSpec, ModelSpec, RunSpec } from './spec';

export type Roles = Pick<RunSpec, 'agent' | 'scorer' | 'proposer' | 'policies'>;

/** The models and hooks that a run calls, by role. */
export function callees({ agent, scorer, proposer }: Roles): [role: string, callee: ModelSpec | HookSpec][] {
  const roles = Object.entries({ agent, scorer: scorer.kind === 'judge' ? scorer.model : scorer, proposer });
  return roles.flatMap(([role, callee]) =>
    callee === undefined || callee.kind === 'built-in' || callee.kind === 'examples' ? [] : [[role, callee]],
  );
}
