import type { Hash } from '../../core/names';
import type { AgentSpec, ScorerSpec } from '../../core/run/spec';
import { baseUrlOf } from '../../infra/models/providers';
import { hashValue } from '../../infra/store/hashing';
import type { Roles } from './plan-roles';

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
  { agent, scorer }: Roles,
  artifactOrder: string[],
  maxTurns: number,
): { evaluator: Hash; sharesCache: boolean } {
  return {
    evaluator: hashValue([identityOf(agent), identityOf(scorer), artifactOrder, maxTurns]),
    sharesCache: isPinned(agent) && isPinned(scorer),
  };
}
