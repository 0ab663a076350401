import type { HookSpec, ModelSpec, RunSpec } from './spec';

export type Roles = Pick<
  RunSpec,
  'agent' | 'scorer' | 'oracle' | 'proposer' | 'policies' | 'tree' | 'population' | 'decision'
>;

/** The models and hooks that a run calls, by role. */
export function callees({
  agent,
  scorer,
  oracle,
  proposer,
  tree,
  population,
  decision,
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
    assessor: decision?.assessor,
  }).map(([role, callee]) => [role, callee?.kind === 'judge' ? callee.model : callee] as const);
  const others = [
    ...Object.values(population?.models ?? {}).map((model) => ['agent', model] as const),
    ...Object.values(decision?.actors ?? {}).map((actor) => ['actor', actor] as const),
    ...Object.values(decision?.commands ?? {}).map((command) => ['evidence command', command] as const),
  ];
  return [...roles, ...others].flatMap(([role, callee]) =>
    callee === undefined || callee.kind === 'built-in' || callee.kind === 'examples' ? [] : [[role, callee]],
  );
}
