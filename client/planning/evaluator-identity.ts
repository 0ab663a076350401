import type { Hash } from '../../core/names';
import type { AgentSpec, RunSpec, ScorerSpec } from '../../core/run/spec';
import { SCORING_VERSION } from '../../core/scorers/built-in';
import { baseUrlOf } from '../../infra/models/providers';
import { hashValue } from '../../infra/store/hashing';
import type { MethodPlan } from './plan-method';

type Part = AgentSpec | ScorerSpec;

/** What decides a score. A price or the name of a key's variable doesn't. */
function identityOf(part: Part): unknown {
  if (part.kind === 'judge') return { rubric: part.rubric, model: identityOf(part.model) };
  if (part.kind === 'model')
    return { ...part, baseUrl: baseUrlOf(part), price: undefined, apiKeyEnv: undefined };
  return { ...part, path: undefined, maxUsage: undefined };
}

/** A hook may change behind its URL, or in a file that it imports, and only its author can say that it hasn't. */
function isPinned(part: Part): boolean {
  return (
    part.kind === 'built-in' || part.kind === 'judge' || part.kind === 'model' || part.version !== undefined
  );
}

export function evaluatorOf(
  { roles: { agent, scorer }, scoring }: MethodPlan,
  { artifacts, sandbox, maxTurns }: Pick<RunSpec, 'artifacts' | 'sandbox' | 'maxTurns'>,
): { evaluator: Hash; sharesCache: boolean } {
  const parts = [agent, scorer, ...(scoring?.parts ?? [])].filter((part) => part !== undefined);
  const layout = Object.entries(artifacts).map(([id, { mount, tests, frozenFiles }]) => [
    id,
    mount,
    tests,
    frozenFiles,
  ]);
  const isScoredHere =
    scorer?.kind === 'built-in' ||
    scorer?.kind === 'judge' ||
    (scorer?.kind === 'command' && scorer.io === 'junit');
  return {
    evaluator: hashValue([
      ...parts.map(identityOf),
      layout,
      sandbox?.config,
      maxTurns,
      ...(isScoredHere ? [SCORING_VERSION] : []),
      ...(scoring?.terms ?? []),
    ]),
    sharesCache: parts.length > 0 && parts.every(isPinned),
  };
}
