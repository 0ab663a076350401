// Resolves the agent, the scorer, the proposer and the policies, and refuses what can't be honoured.
import { pick } from 'es-toolkit/object';
import { mapValuesAsync } from '../../core/collections';
import type { HookConfig, ModelConfig, PresetConfig } from '../../core/config/hooks';
import { parseModelName } from '../../core/config/model-names';
import type { Config } from '../../core/config/schema';
import { required } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { HookSpec, ModelSpec, PolicySpecs, ProposerSpec, Roles, ScorerSpec } from '../../core/run/spec';
import { DEFAULT_RUBRIC } from '../../core/scorers/judge';
import { setting } from '../../infra/host/settings';
import { PROVIDERS } from '../../infra/models/providers';
import type { LoadedConfig } from '../config/load-config';
import { planBridgedHook } from '../trials/bridged-hooks';
import { planCommand, planPreset, type RolePlanning } from './plan-command';
import { planModuleHook, planPolicyModule } from './plan-module';

/** Reasoning models spend part of this on thought. */
const DEFAULT_MAX_TOKENS = { agent: 4096, scorer: 2048, proposer: 8192, reviewer: 4096 };
const DEFAULT_CONTEXT_TOKENS = 8000;

type Role = keyof typeof DEFAULT_MAX_TOKENS;

export async function planRoles(planning: RolePlanning, evolves: boolean): Promise<Roles> {
  const { loaded } = planning;
  const agent = required(loaded.config.agent, 'agent');
  const { benchmark } = loaded.config.data;
  const proposer = evolves ? await planProposer(planning) : undefined;
  return {
    agent: isModel(agent)
      ? await planModel(loaded, 'agent', agent)
      : await ('evolvable' in agent
          ? planBridgedHook(planning, 'agent', { ...agent, module: agent.evolvable })
          : planHook(planning, 'agent', agent)),
    scorer: await (benchmark
      ? planBridgedHook(planning, 'benchmark', { ...benchmark, module: benchmark.adapter })
      : planScorer(planning, loaded.config.scorer)),
    oracle:
      evolves && loaded.config.oracle?.scorer
        ? await planScorer(planning, loaded.config.oracle.scorer)
        : undefined,
    proposer,
    policies: await planPolicies(planning, proposer),
  };
}

/** A preset may name a model too. */
export function isModel(role: unknown): role is ModelConfig {
  return isRecord(role) && 'model' in role && !('preset' in role);
}

export async function planModel(
  loaded: LoadedConfig,
  role: Role,
  { model, ...options }: ModelConfig,
): Promise<ModelSpec> {
  const hasBaseUrl = options.baseUrl !== undefined || setting(...PROVIDERS.openai.urlVariables) !== undefined;
  const name = parseModelName(model, hasBaseUrl);
  if (name === undefined) {
    const advice = `Write PROVIDER/NAME, with one of ${Object.keys(PROVIDERS).join(', ')}, or give a baseUrl.`;
    throw loaded.errorAt(`${role}.model`, `the provider of "${model}" is not known. ${advice}`);
  }
  if (options.api !== undefined && name.provider !== 'openai' && name.provider !== 'azure')
    throw loaded.errorAt(`${role}.api`, 'is only for openai and azure');
  const spec: ModelSpec = {
    kind: 'model',
    ...name,
    ...options,
    maxTokens: options.maxTokens ?? DEFAULT_MAX_TOKENS[role],
  };
  const problem = loaded.config.budget.usd === undefined ? undefined : await missingPrice(role, spec);
  if (problem !== undefined) throw loaded.errorAt('budget.usd', problem);
  return spec;
}

export async function missingPrice(role: string, model: ModelSpec): Promise<string | undefined> {
  if ((await import('../../infra/models/prices.js')).hasPrice(model)) return undefined;
  return `the price of the ${role}'s model ${model.id} is not known. Give it "price: {input, output}", in dollars per million tokens.`;
}

/** Another role may use the agent's model, but not the settings that shape the agent's answers. */
export function borrowedModel({ config }: LoadedConfig): ModelConfig | undefined {
  const lender = [config.agent, config.proposer].find(isModel);
  return lender && pick(lender, ['model', 'baseUrl', 'api', 'apiKeyEnv', 'price', 'timeoutSeconds']);
}

async function planScorer(planning: RolePlanning, given: Config['scorer']): Promise<ScorerSpec> {
  const { loaded } = planning;
  const scorer = given === 'judge' ? { judge: {} } : given;
  if (typeof scorer === 'string') return { kind: 'built-in', name: scorer };
  if ('number' in scorer) return { kind: 'built-in', name: 'number', tolerance: scorer.number.tolerance };
  if (!('judge' in scorer)) return planHook(planning, 'scorer', scorer);

  const judge: Partial<ModelConfig> & { rubric?: string } = scorer.judge;
  const { rubric = DEFAULT_RUBRIC, model, ...options } = judge;
  const base = model === undefined ? borrowedModel(loaded) : { model };
  if (base === undefined)
    throw loaded.errorAt('scorer', 'a judge needs a model: {judge: {model: NAME, rubric: TEXT}}');
  return { kind: 'judge', rubric, model: await planModel(loaded, 'scorer', { ...base, ...options }) };
}

export async function planProposer(planning: RolePlanning): Promise<ProposerSpec> {
  const { loaded } = planning;
  const proposer = loaded.config.proposer ?? borrowedModel(loaded);
  if (proposer === undefined)
    throw loaded.errorAt('proposer', 'is missing. Give a model, a hook, or "examples".');
  if (proposer === 'examples') return { kind: 'examples' };
  if (!isModel(proposer)) return planHook(planning, 'proposer', proposer);
  const { contextTokens = DEFAULT_CONTEXT_TOKENS, ...model }: ModelConfig & { contextTokens?: number } =
    proposer;
  return { ...(await planModel(loaded, 'proposer', model)), contextTokens };
}

export async function planPolicies(
  planning: RolePlanning,
  proposer: ProposerSpec | undefined,
): Promise<PolicySpecs> {
  const { loaded } = planning;
  const canMerge = proposer?.kind === 'model';
  const { fusion = canMerge ? 'model' : 'union', ...others } = loaded.config.policies;
  if (fusion === 'model' && proposer && !canMerge)
    throw loaded.errorAt('policies.fusion', '"model" needs a proposer that is a model');
  const planned = await mapValuesAsync({ fusion, ...others }, async (policy, name) =>
    typeof policy === 'string' ? policy : planPolicyModule(planning, `policies.${name}`, policy),
  );
  return planned as PolicySpecs;
}

export async function planHook(
  planning: RolePlanning,
  role: Role | 'evaluator',
  hook: HookConfig | PresetConfig,
): Promise<HookSpec> {
  if ('http' in hook) return { kind: 'http', ...hook };
  if ('preset' in hook) return planPreset(hook);
  return 'command' in hook ? planCommand(planning, role, hook) : planModuleHook(planning, role, hook);
}
