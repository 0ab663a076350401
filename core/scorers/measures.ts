// A run may measure several things. One is maximised, and others are held: they must not get worse.
import type { ScorerSpec } from '../run/spec';

/** What a rollout uses. Less is better, and a tolerance is a share of what the start used. */
export const COSTS = ['cost', 'tokens', 'latency', 'promptLength', 'outputLength'] as const;
export type CostName = (typeof COSTS)[number];

export type SingleScorer = Exclude<ScorerSpec, { kind: 'list' }>;

export function isCost(name: string): name is CostName {
  return COSTS.some((cost) => cost === name);
}

/** The one whose score is maximised comes first. */
export function scorersIn(scorer: ScorerSpec | undefined): SingleScorer[] {
  if (scorer === undefined) return [];
  return scorer.kind === 'list' ? scorer.scorers.map((each) => each.scorer) : [scorer];
}

/** The name of the built-in scorer whose score is maximised, if one is. */
export function builtInOf(scorer: ScorerSpec | undefined): string | undefined {
  const [main] = scorersIn(scorer);
  return main?.kind === 'built-in' ? main.name : undefined;
}
