// Each provider's own package of the AI SDK. One is loaded only when a run calls that provider.
import type { JSONValue, wrapLanguageModel } from 'ai';
import { LRUCache } from 'lru-cache';
import type { Provider } from '../../core/config/model-names';
import { isRecord } from '../../core/json';
import type { ModelSpec } from '../../core/run/spec';
import { readSecret } from '../host/secrets';
import { setting } from '../host/settings';
import { endpointOf, requiredSetting, type Endpoint } from './providers';
import { wireOf } from './wire';

type Options = Record<string, Record<string, JSONValue | undefined>>;

export type Model = Parameters<typeof wrapLanguageModel>[0]['model'];

interface LanguageModel {
  model: Model;
  /** For the whole request, in the package's own names. */
  options: Options;
  /** Asks for the prompt to be cached up to the message that has it. Other providers cache unasked. */
  cacheMark?: Options;
}

type Connector = (spec: ModelSpec, endpoint: Endpoint) => Promise<LanguageModel>;

const NO_KEY = 'none';
const CLAUDE_CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };
/** Bedrock refuses a cache point for any other model. */
const CACHED_ON_BEDROCK = /claude-(?:3-7|[a-z]+-\d)|amazon\.nova/;
const REASONING_MODELS = /^(?:gpt-[5-9]|o\d)/;
const ONLY_ON_RESPONSES = /^(?:(?:gpt-\d|o\d).*-(?:pro|codex|deep-research)\b|codex-|computer-use)/;
const ONLY_ON_CHAT = /-(?:search|audio)\b/;
const FEWEST_TOKENS_ON_RESPONSES = 16;

/** Other people's servers seldom have the Responses API, so there it is used only for models that have no other. */
function usesResponses({ api, id, maxTokens }: ModelSpec, isServed: boolean): boolean {
  if (api !== undefined) return api === 'responses';
  const fits = maxTokens >= FEWEST_TOKENS_ON_RESPONSES && !ONLY_ON_CHAT.test(id);
  return ONLY_ON_RESPONSES.test(id) || (isServed && fits);
}

/** Responses are stored by default, and a task's text is not ours to leave there. */
function openAiOptions({ reasoningEffort, id }: ModelSpec, isResponses: boolean): Options {
  // A deployment's name doesn't say what model it is.
  const forceReasoning = (reasoningEffort !== undefined && !id.startsWith('gpt-4')) || undefined;
  return { openai: { reasoningEffort, forceReasoning, store: isResponses ? false : undefined } };
}

function geminiOptions({ reasoningEffort: thinkingLevel }: ModelSpec): Options {
  return thinkingLevel === undefined ? {} : { google: { thinkingConfig: { thinkingLevel } } };
}

function claude(spec: ModelSpec, model: Model): LanguageModel {
  return { model, options: { anthropic: { effort: spec.reasoningEffort } }, cacheMark: CLAUDE_CACHE_MARK };
}

function settingsOf(spec: ModelSpec, { url, key = NO_KEY, query }: Endpoint) {
  return { baseURL: url, apiKey: key, fetch: wireOf(spec, query) };
}

/** Azure's dated API, whoever is named as the provider, wants the key in a header of its own. */
function azureHeaders({ key, query }: Endpoint): Record<string, string> {
  return key !== undefined && query.includes('api-version=') ? { 'api-key': key } : {};
}

const compatible: Connector = async (spec, endpoint) => {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const provider = createOpenAICompatible({
    ...settingsOf(spec, endpoint),
    baseURL: endpoint.url ?? '',
    apiKey: endpoint.key,
    headers: azureHeaders(endpoint),
    name: spec.provider,
    supportsStructuredOutputs: true,
  });
  return {
    model: provider(spec.id),
    options: { openaiCompatible: { reasoningEffort: spec.reasoningEffort } },
  };
};

const CONNECTORS: Record<Provider, Connector> = {
  ollama: compatible,

  async openai(spec, endpoint) {
    const isResponses = usesResponses(spec, endpoint.official);
    // OpenAI's reasoning models take other parameter names, behind a proxy too.
    if (!isResponses && !endpoint.official && !REASONING_MODELS.test(spec.id))
      return compatible(spec, endpoint);
    const { createOpenAI } = await import('@ai-sdk/openai');
    const provider = createOpenAI({ ...settingsOf(spec, endpoint), headers: azureHeaders(endpoint) });
    const model = isResponses ? provider.responses(spec.id) : provider.chat(spec.id);
    return { model, options: openAiOptions(spec, isResponses) };
  },

  async azure(spec, endpoint) {
    const { createAzure } = await import('@ai-sdk/azure');
    const { url = '', key = NO_KEY, query } = endpoint;
    const [, resource = '', deployment] =
      /^(.*?)(?:\/openai(?:\/v1|\/deployments\/([^/]+))?)?$/.exec(url) ?? [];
    const isToken = key === readSecret('AZURE_OPENAI_AD_TOKEN');
    const provider = createAzure({
      baseURL: `${resource}/openai${deployment ? '' : '/v1'}`,
      useDeploymentBasedUrls: deployment !== undefined,
      apiVersion: new URLSearchParams(query).get('api-version') ?? '2024-10-21',
      fetch: wireOf(spec, ''),
      ...(isToken ? { tokenProvider: () => Promise.resolve(key) } : { apiKey: key }),
    });
    const isResponses = deployment === undefined && usesResponses(spec, true);
    const model = isResponses ? provider.responses(spec.id) : provider.chat(deployment ?? spec.id);
    return { model, options: openAiOptions(spec, isResponses) };
  },

  async anthropic(spec, endpoint) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return claude(spec, createAnthropic(settingsOf(spec, endpoint))(spec.id));
  },

  async gemini(spec, endpoint) {
    const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
    return {
      model: createGoogleGenerativeAI(settingsOf(spec, endpoint))(spec.id),
      options: geminiOptions(spec),
    };
  },

  async openrouter(spec, endpoint) {
    const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
    const effort = spec.reasoningEffort;
    return {
      model: createOpenRouter(settingsOf(spec, endpoint)).chat(spec.id),
      options: { openrouter: { reasoning: effort && { effort } } },
      cacheMark: spec.id.startsWith('anthropic/') ? CLAUDE_CACHE_MARK : undefined,
    };
  },

  async bedrock(spec, endpoint) {
    const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock');
    const signs = endpoint.key === undefined && !endpoint.isForeign;
    const provider = createAmazonBedrock({
      // The request is signed before it is sent, so it can't be added to on the way.
      ...settingsOf({ ...spec, extraBody: undefined }, endpoint),
      region: requiredSetting('AWS_REGION', 'AWS_DEFAULT_REGION'),
      ...(signs && {
        apiKey: undefined,
        credentialProvider: (await import('@aws-sdk/credential-provider-node')).defaultProvider(),
      }),
    });
    const { reasoningEffort: maxReasoningEffort, extraBody: { serviceTier, ...fields } = {} } = spec;
    const bedrock = {
      ...fields,
      serviceTier: isRecord(serviceTier) ? serviceTier.type : serviceTier,
      reasoningConfig: maxReasoningEffort && { maxReasoningEffort },
    };
    return {
      model: provider(spec.id),
      options: { bedrock },
      cacheMark: CACHED_ON_BEDROCK.test(spec.id)
        ? { bedrock: { cachePoint: { type: 'default' } } }
        : undefined,
    };
  },

  async vertex(spec, endpoint) {
    const isClaude = spec.id.startsWith('claude-');
    // Claude on Vertex takes no API key, so a key that the config names is an access token.
    const given = isClaude && spec.apiKeyEnv === undefined ? undefined : endpoint.key;
    const key = given ?? (endpoint.isForeign ? NO_KEY : undefined);
    const settings = {
      ...settingsOf(spec, endpoint),
      apiKey: key,
      location: setting('GOOGLE_VERTEX_LOCATION', 'GOOGLE_CLOUD_LOCATION') ?? 'global',
      project:
        key === undefined || (isClaude && endpoint.url === undefined)
          ? requiredSetting('GOOGLE_VERTEX_PROJECT', 'GOOGLE_CLOUD_PROJECT')
          : undefined,
    };
    if (!isClaude) {
      const { createVertex } = await import('@ai-sdk/google-vertex');
      return { model: createVertex(settings)(spec.id), options: geminiOptions(spec) };
    }
    const { createVertexAnthropic } = await import('@ai-sdk/google-vertex/anthropic');
    const generateAuthToken = key === undefined ? undefined : () => Promise.resolve(key);
    const googleAuthOptions = { projectId: settings.project };
    return claude(
      spec,
      createVertexAnthropic({ ...settings, googleAuthOptions, generateAuthToken })(spec.id),
    );
  },
};

/** A cloud's short-lived token is kept with its model, until the key or the address changes. */
const connected = new LRUCache<string, LanguageModel>({ max: 64, ttl: 10 * 60_000 });

export async function languageModel(spec: ModelSpec): Promise<LanguageModel> {
  const endpoint = endpointOf(spec);
  const name = JSON.stringify([spec, endpoint]);
  const model = connected.get(name) ?? (await CONNECTORS[spec.provider](spec, endpoint));
  connected.set(name, model, { noUpdateTTL: true });
  return model;
}
