import { pick } from 'es-toolkit/object';
import { isEqual } from 'es-toolkit/predicate';
import type { ModelConfig } from '../../core/config/hooks';
import { parseModelName } from '../../core/config/model-names';
import { isRecord } from '../../core/json';
import type { ModelSpec } from '../../core/run/spec';
import { setting } from '../../infra/host/settings';
import { PROVIDERS } from '../../infra/models/providers';
import type { LoadedConfig } from '../config/load-config';

/** Reasoning models spend part of this on thought. */
const DEFAULT_MAX_TOKENS = { agent: 4096, scorer: 2048, proposer: 8192, reviewer: 4096 };

export type Role = keyof typeof DEFAULT_MAX_TOKENS;

/** A preset may name a model too. */
export function isModel(role: unknown): role is ModelConfig {
  return isRecord(role) && 'model' in role && !('preset' in role);
}

export async function planModel(
  loaded: LoadedConfig,
  role: Role,
  { model, ...options }: ModelConfig,
  field: string = role,
): Promise<ModelSpec> {
  const hasBaseUrl = options.baseUrl !== undefined || setting(...PROVIDERS.openai.urlVariables) !== undefined;
  const name = parseModelName(model, hasBaseUrl);
  if (name === undefined) {
    const advice = `Write PROVIDER/NAME, with one of ${Object.keys(PROVIDERS).join(', ')}, or give a baseUrl.`;
    throw loaded.errorAt(`${field}.model`, `the provider of "${model}" is not known. ${advice}`);
  }
  if (options.api !== undefined && name.provider !== 'openai' && name.provider !== 'azure')
    throw loaded.errorAt(`${field}.api`, 'is only for openai and azure');
  const spec: ModelSpec = {
    kind: 'model',
    ...name,
    ...options,
    maxTokens: options.maxTokens ?? DEFAULT_MAX_TOKENS[role],
  };
  const problem = loaded.config.budget.usd === undefined ? undefined : await missingPrice(field, spec);
  if (problem !== undefined) throw loaded.errorAt('budget.usd', problem);
  return spec;
}

/**
 * An agent's settings, for another model. A price belongs to one model, and an address or a key to one provider, whose
 * key must not go to another's server.
 */
export function withModel<Agent extends ModelConfig>(agent: Agent, model: string): Agent {
  const [old, now] = [agent.model, model].map((name) => parseModelName(name, true));
  if (isEqual(old, now)) return agent;
  const { baseUrl, api, apiKeyEnv, extraBody } =
    old?.provider === now?.provider ? agent : ({} as Partial<Agent>);
  return { ...agent, model, price: undefined, baseUrl, api, apiKeyEnv, extraBody };
}

export async function missingPrice(role: string, model: ModelSpec): Promise<string | undefined> {
  if ((await import('../../infra/models/prices.js')).hasPrice(model)) return undefined;
  return `the price of the ${role}'s model ${model.id} is not known. Give it "price: {input, output}", in dollars per million tokens.`;
}

/** Another role may use the agent's model, or the first one of a `match`, but not the settings that shape its answers. */
export function borrowedModel({ config }: LoadedConfig): ModelConfig | undefined {
  const lender = [config.match?.agent, config.agent, config.proposer].find(isModel);
  return lender && pick(lender, ['model', 'baseUrl', 'api', 'apiKeyEnv', 'price', 'timeoutSeconds']);
}
