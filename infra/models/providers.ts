import type { Provider } from '../../core/config/model-names';
import { AccessError } from '../../core/errors';
import type { ModelSpec } from '../../core/run/spec';
import { readSecret } from '../host/secrets';
import { setting } from '../host/settings';

interface ProviderFacts {
  keyVariable: string;
  urlVariables: string[];
  defaultUrl: string;
  /** Appended to a base URL that names no version, as the provider's own SDK does. */
  version?: string;
}

export const PROVIDERS: Record<Provider, ProviderFacts> = {
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    urlVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    defaultUrl: 'https://api.openai.com/v1',
  },
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariables: ['ANTHROPIC_BASE_URL'],
    defaultUrl: 'https://api.anthropic.com/v1',
    version: 'v1',
  },
  gemini: {
    keyVariable: 'GEMINI_API_KEY',
    urlVariables: ['GEMINI_BASE_URL'],
    defaultUrl: 'https://generativelanguage.googleapis.com/v1beta',
    version: 'v1beta',
  },
  openrouter: {
    keyVariable: 'OPENROUTER_API_KEY',
    urlVariables: ['OPENROUTER_BASE_URL'],
    defaultUrl: 'https://openrouter.ai/api/v1',
  },
};

type Addressed = Pick<ModelSpec, 'provider' | 'baseUrl' | 'apiKeyEnv'>;

export interface Endpoint {
  url: string;
  /** A server other than the provider's own may need none. */
  key?: string;
  official: boolean;
}

export function baseUrlOf({ provider, baseUrl }: Addressed): string {
  const { urlVariables, defaultUrl, version } = PROVIDERS[provider];
  const url = (baseUrl ?? setting(...urlVariables) ?? defaultUrl).replace(/\/+$/, '');
  return version === undefined || /\/v\d\w*$/.test(url) ? url : `${url}/${version}`;
}

let keysStayHome = false;

/** For a cluster's worker, whose keys are not the config's author's: a base URL from a config gets none of them. */
export function keepKeysHome(): void {
  keysStayHome = true;
}

/** Looked up for every call, so that a replaced key takes effect at once. */
export function endpointOf(model: Addressed): Endpoint {
  const { keyVariable, defaultUrl } = PROVIDERS[model.provider];
  const url = baseUrlOf(model);
  const variable = model.apiKeyEnv ?? keyVariable;
  if (keysStayHome && model.apiKeyEnv === undefined && url !== baseUrlOf({ provider: model.provider }))
    return { url, official: false };
  const key = readSecret(variable);
  const official = url === defaultUrl;
  if (key === undefined && (official || model.apiKeyEnv !== undefined))
    throw new AccessError(`${variable} is not set`);
  return { url, key, official };
}
