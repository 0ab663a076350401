// The hashes that say whether a config is still the one that a run began with, and whether its scores still hold.
import { mapValues } from '../../core/collections';
import type { Hash } from '../../core/names';
import type { AgentSpec, Roles, RunSpec, ScorerSpec } from '../../core/run/spec';
import { SCORING_VERSION } from '../../core/scorers/built-in';
import { scorersIn } from '../../core/scorers/measures';
import { baseUrlOf } from '../../infra/models/providers';
import { hashValue } from '../../infra/store/hashing';
import { configSchema } from '../../methods/registry';
import type { LoadedConfig } from '../config/load-config';
import type { MethodPlan } from './plan-method';

/** By the config as written and by content, so that moving the project's folder changes nothing. */
export function fingerprintOf({ config }: LoadedConfig, roles: Roles, data: string): RunSpec['fingerprint'] {
  const { input, expected, meta, split, files, scorerFiles, cluster } = config.data;
  // Optional keys are always present, so that adding one counts as a change.
  const settings: Record<string, unknown> = {
    ...mapValues(configSchema.shape, () => null),
    ...config,
    // Stored fingerprints have false where nothing was written.
    search: { ...config.search, allowExamples: config.search.allowExamples ?? false },
    'search.allowExamples': config.search.allowExamples,
    data: { input, expected, meta, split, files, scorerFiles, cluster },
  };
  for (const role of ['agent', 'scorer', 'proposer', 'policies'] as const)
    settings[role] = contentOf(roles[role]);
  // A log or an export in the agent's folder must not part a run from its command, so only the code there counts.
  const { agent } = roles;
  if (agent?.kind === 'command') settings.agent = contentOf({ ...agent, project: undefined });
  if (agent?.kind === 'command' && agent.project) settings["the agent's code"] = agent.project.code;
  settings.oracle = [{ ...config.oracle, scorer: undefined }, contentOf(roles.oracle)];
  return {
    ...mapValues(settings, (value) => hashValue(value ?? null)),
    "the data's rows": data,
  };
}

export function contentOf(role: unknown): unknown {
  return JSON.parse(
    JSON.stringify(role ?? null, (key, value: unknown) => (key === 'path' ? undefined : value)),
  );
}

type Part = AgentSpec | ScorerSpec;

/** What decides a score. A price or the name of a key's variable doesn't. */
function identityOf(part: Part): unknown {
  if (part.kind === 'list') return part.scorers.map(({ name, scorer }) => [name, identityOf(scorer)]);
  if (part.kind === 'assertions') return { assertions: part.model ? identityOf(part.model) : null };
  if (part.kind === 'judge') return { rubric: part.rubric, model: identityOf(part.model) };
  if (part.kind === 'model')
    return { ...part, baseUrl: baseUrlOf(part), price: undefined, apiKeyEnv: undefined };
  return { ...part, path: undefined, maxUsage: undefined };
}

/** A hook may change behind its URL, or in a file that it imports, and only its author can say that it hasn't. */
function isPinned(part: Part): boolean {
  if (part.kind === 'list') return part.scorers.every(({ scorer }) => isPinned(scorer));
  return (
    !['http', 'module', 'function', 'command'].includes(part.kind) ||
    ('version' in part && part.version !== undefined)
  );
}

export function evaluatorOf(
  { roles: { agent, scorer }, scoring }: MethodPlan,
  { artifacts, sandbox, maxTurns }: Pick<RunSpec, 'artifacts' | 'sandbox' | 'maxTurns'>,
  hold: Record<string, number> = {},
): { evaluator: Hash; sharesCache: boolean } {
  const parts = [agent, scorer, ...(scoring?.parts ?? [])].filter((part) => part !== undefined);
  const layout = Object.entries(artifacts).map(([id, { mount, tests, frozenFiles, tool }]) => [
    id,
    mount,
    tests,
    frozenFiles,
    ...(tool === undefined ? [] : [tool]),
  ]);
  const isScoredHere = scorersIn(scorer).some(
    (each) =>
      ['built-in', 'judge', 'assertions'].includes(each.kind) ||
      (each.kind === 'command' && each.io === 'junit'),
  );
  return {
    evaluator: hashValue([
      ...parts.map(identityOf),
      layout,
      sandbox?.config,
      maxTurns,
      ...(isScoredHere ? [SCORING_VERSION] : []),
      ...(scoring?.terms ?? []),
      ...(sandbox?.dependencies === undefined ? [] : [sandbox.dependencies]),
      ...(Object.keys(hold).length > 0 ? [hold] : []),
    ]),
    sharesCache: parts.length > 0 && parts.every(isPinned),
  };
}
