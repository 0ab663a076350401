// The methods, as all shared code knows them. The other files here add what needs a worker, a client or a browser.
import type { z } from 'zod';
import { own } from '../../core/collections';
import { choice, section } from '../../core/config/building-blocks';
import { sharedShape } from '../../core/config/schema';
import { required } from '../../core/errors';
import { describeSharedEntry } from '../../core/ledger/describe';
import type { Entry } from '../../core/ledger/records';
import type { MethodName } from '../../core/method/extensions';
import type { Method, Steering, Summary } from '../../core/method/method';
import type { Callee, Roles } from '../../core/run/spec';
import { scorersIn } from '../../core/scorers/measures';
import { decide } from '../decide/method';
import { descent } from '../descent/method';
import { population } from '../population/method';
import { tree } from '../tree/method';

const REGISTERED = { descent, tree, population, decide };

/** The first is the default. */
export const METHODS: Record<MethodName, Method> = REGISTERED;

const NAMES = Object.keys(METHODS) as [MethodName, ...MethodName[]];
type OwnKeys = (typeof REGISTERED)[MethodName] extends infer Each
  ? (Each extends { config: { shape: infer Shape } } ? (shape: Shape) => void : never) extends (
      shape: infer All,
    ) => void
    ? All
    : never
  : never;

export const configSchema = section({
  method: choice(NAMES).default(NAMES[0]),
  ...sharedShape,
  ...(Object.assign({}, ...Object.values(METHODS).map(({ config }) => config?.shape)) as OwnKeys),
});

/** What users write, in `ratchet.yaml` or as the argument of `evolve()`. */
export type RatchetConfig = z.input<typeof configSchema>;

export function methodOf({ method }: { method: MethodName }): Method {
  return required(own(METHODS, method), `method "${method}" in this release`);
}

export function steeringOf(run: { method: MethodName }): Steering {
  return methodOf(run).steering ?? {};
}

export function summaryOf(run: { method: MethodName }): Summary {
  return methodOf(run).summary ?? {};
}

export function commitsEdits(run: { method: MethodName }): boolean {
  return methodOf(run).commitsEdits !== false;
}

/** The models and hooks that a run calls, by role. */
export function callees(roles: Roles): Callee[] {
  const { agent, baseline, scorer, oracle, proposer } = roles;
  return [
    ['agent', agent] as const,
    ['match', baseline] as const,
    ...scorersIn(scorer).map((each) => ['scorer', each] as const),
    ...scorersIn(oracle).map((each) => ['oracle', each] as const),
    ['proposer', proposer] as const,
    ...Object.values(METHODS).flatMap((method) => method.roles?.callees?.(roles) ?? []),
  ].flatMap(([role, part]): Callee[] => {
    if (
      part === undefined ||
      part.kind === 'built-in' ||
      part.kind === 'examples' ||
      part.kind === 'reported'
    )
      return [];
    const callee = part.kind === 'judge' || part.kind === 'assertions' ? part.model : part;
    return callee ? [[role, callee]] : [];
  });
}

export function describeEntry(entry: Entry): string {
  const own = Object.values(METHODS).map(({ summary }) => summary?.describeEntry?.(entry));
  return describeSharedEntry(entry) ?? own.find(Boolean) ?? entry.kind;
}
