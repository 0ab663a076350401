import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { defaultSettingsMiddleware, wrapLanguageModel, type LanguageModel } from 'ai';
import { fetch, type RequestInit } from 'undici';
import type { ModelSpec } from '../../core/run/spec';
import { connections } from '../http/connections';
import { endpointOf } from './providers';

type ProviderModel = Parameters<typeof wrapLanguageModel>[0]['model'];

/** A redirect could carry the key to another host. */
const directFetch = ((url: string, init?: RequestInit) =>
  fetch(url, { ...init, dispatcher: connections, redirect: 'manual' })) as unknown as typeof globalThis.fetch;

function providerModel(spec: ModelSpec): ProviderModel {
  const { url, key, official } = endpointOf(spec);
  const options = { baseURL: url, apiKey: key ?? 'none', fetch: directFetch };
  if (spec.provider === 'anthropic') return createAnthropic(options)(spec.id);
  if (spec.provider === 'gemini') return createGoogleGenerativeAI(options)(spec.id);
  // OpenAI's reasoning models take other parameter names, behind a proxy too.
  if (spec.provider === 'openai' && (official || /^(gpt-[5-9]|o\d)/.test(spec.id))) {
    return createOpenAI(options).chat(spec.id);
  }
  return createOpenAICompatible({
    ...options,
    apiKey: key,
    name: spec.provider,
    supportsStructuredOutputs: true,
  })(spec.id);
}

export function languageModel(spec: ModelSpec): LanguageModel {
  const format = spec.responseFormat ?? 'text';
  const schema = typeof format === 'object' && 'schema' in format ? format.schema : undefined;
  const isText =
    format === 'text' || (typeof format === 'object' && 'type' in format && format.type === 'text');
  if (isText) return providerModel(spec);
  const middleware = defaultSettingsMiddleware({ settings: { responseFormat: { type: 'json', schema } } });
  return wrapLanguageModel({ model: providerModel(spec), middleware });
}
