import type { HookSpec, ModelSpec, RunSpec } from './spec';

export type Roles = Pick<
  RunSpec,
  'agent' | 'scorer' | 'oracle' | 'proposer' | 'policies' | 'tree' | 'population'
>;

/** The models and hooks that a run calls, by role. */
export function callees({
  agent,
  scorer,
  oracle,
  proposer,
  tree,
  population,
}: Roles): [role: string, callee: ModelSpec | HookSpec][] {
  const { program, evaluator, reviewer, reporter } = tree ?? {};
  const roles = Object.entries({
    agent,
    scorer,
    oracle,
    proposer,
    program,
    evaluator,
    reviewer,
    reporter,
  }).map(([role, callee]) => [role, callee?.kind === 'judge' ? callee.model : callee] as const);
  const others = Object.values(population?.models ?? {}).map((model) => ['agent', model] as const);
  return [...roles, ...others].flatMap(([role, callee]) =>
    callee === undefined || callee.kind === 'built-in' || callee.kind === 'examples' ? [] : [[role, callee]],
  );
}
