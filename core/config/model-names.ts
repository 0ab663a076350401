const PROVIDERS = [
  'openai',
  'anthropic',
  'gemini',
  'openrouter',
  'azure',
  'bedrock',
  'vertex',
  'ollama',
] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface ModelName {
  provider: Provider;
  id: string;
}

const WELL_KNOWN: [RegExp, Provider][] = [
  [/^(gpt-|chatgpt-|o\d)/, 'openai'],
  [/^claude-/, 'anthropic'],
  [/^gemini-/, 'gemini'],
];

/**
 * Splits only at a known provider, since model ids contain "/" and ":" themselves.
 * Any other name is taken for a model behind an OpenAI-compatible URL, if there is one.
 */
export function parseModelName(name: string, hasBaseUrl: boolean): ModelName | undefined {
  const [, prefix = '', id = ''] = /^([a-z]+)[/:](.+)$/.exec(name) ?? [];
  const named = prefix === 'google' ? 'gemini' : PROVIDERS.find((provider) => provider === prefix);
  // On other people's servers "google/gemma-3" is a whole id.
  if (named && !(prefix === 'google' && hasBaseUrl && !id.startsWith('gemini')))
    return { provider: named, id };
  const provider = WELL_KNOWN.find(([pattern]) => pattern.test(name))?.[1];
  if (provider) return { provider, id: name };
  return hasBaseUrl ? { provider: 'openai', id: name } : undefined;
}

export function nameOf({ provider, id }: ModelName): string {
  return `${provider}/${id}`;
}
