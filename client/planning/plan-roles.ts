// Resolves the agent, the scorer, the proposer and the policies, and refuses what can't be honoured.
import { mapValuesAsync } from '../../core/collections';
import type { ModelConfig } from '../../core/config/hooks';
import { required } from '../../core/errors';
import type { AgentSpec, PolicySpecs, ProposerSpec, Roles } from '../../core/run/spec';
import { planBridgedHook } from '../trials/bridged-hooks';
import type { RolePlanning } from './plan-command';
import { planHook } from './plan-hook';
import { borrowedModel, isModel, planModel, withModel } from './plan-model';
import { planPolicyModule } from './plan-module';
import { planProject } from './plan-project';
import { planScorer } from './plan-scorer';
import { planTools } from './plan-tools';

const DEFAULT_CONTEXT_TOKENS = 8000;

export async function planRoles(
  planning: RolePlanning & { warnings: string[] },
  evolves: boolean,
  model?: string,
): Promise<Roles> {
  const { scorer, objectives, oracle, data } = planning.loaded.config;
  const { benchmark } = data;
  const proposer = evolves ? await planProposer(planning) : undefined;
  return {
    agent: await planAgent(planning, model),
    scorer: await (benchmark
      ? planBridgedHook(planning, 'benchmark', { ...benchmark, module: benchmark.adapter })
      : planScorer(planning, scorer, objectives?.maximize)),
    oracle: evolves && oracle?.scorer ? await planScorer(planning, oracle.scorer) : undefined,
    proposer,
    policies: await planPolicies(planning, proposer),
  };
}

/** Another `model` takes the agent's place alone, so that a judge which borrows the config's stays the same. */
async function planAgent(
  planning: RolePlanning & { warnings: string[] },
  model?: string,
): Promise<AgentSpec> {
  const { loaded, warnings } = planning;
  const agent = required(loaded.config.agent, 'agent');
  if (isModel(agent)) {
    const { tools, functions } = await planTools(loaded);
    return {
      ...(await planModel(loaded, 'agent', withModel(agent, model ?? agent.model))),
      tools,
      functions,
    };
  }
  if (model !== undefined) throw loaded.errorAt('agent', `is no model, so ${model} can't take its place`);
  if ('evolvable' in agent) return planBridgedHook(planning, 'agent', { ...agent, module: agent.evolvable });
  const hook = await planHook(planning, 'agent', agent);
  return hook.kind === 'command' && 'command' in agent
    ? { ...hook, project: await planProject(planning, agent, warnings) }
    : hook;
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
