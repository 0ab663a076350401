// What lies between a provider's SDK and the network.
import { nameOf } from '../../core/config/model-names';
import { merge } from 'es-toolkit/object';
import { fetch, type RequestInit } from 'undici';
import { InputError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import type { ModelSpec } from '../../core/run/spec';
import { withoutKeys } from '../host/secrets';
import { connectionsTo } from '../http/connections';
import { statusWithin } from '../http/failures';

const OWN_PROTOCOLS = ['anthropic', 'gemini', 'bedrock', 'vertex'];

export function adviceOnProtocol(spec: ModelSpec): string {
  return `If that server speaks OpenAI's protocol, as LiteLLM does, write "model: openai/${nameOf(spec)}", or openai/ and whatever name the server has for it.`;
}

export function hasOwnProtocol({ provider }: ModelSpec): boolean {
  return OWN_PROTOCOLS.includes(provider);
}

/** An SDK leaves out what it knows that the model refuses, and says so only with the paid reply. */
function requireSettings(spec: ModelSpec, body: string): void {
  const { temperature, reasoningEffort } = spec;
  const lost =
    (temperature !== undefined && !body.includes(`"temperature":${temperature}`) && 'temperature') ||
    (reasoningEffort !== undefined && !body.includes(`":"${reasoningEffort}"`) && 'reasoningEffort');
  if (lost) throw new InputError(`${nameOf(spec)} does not support "${lost}: ${spec[lost]}". Remove it.`);
}

export function wireOf(spec: ModelSpec, query: string): typeof globalThis.fetch {
  const send = async (address: string, init: RequestInit & { body: string }): Promise<Response> => {
    requireSettings(spec, init.body);
    const { extraBody } = spec;
    const url = new URL(address);
    for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
    const response = await fetch(url, {
      ...init,
      body: extraBody ? JSON.stringify(merge(JSON.parse(init.body) as object, extraBody)) : init.body,
      dispatcher: connectionsTo(url),
      // A redirect could carry the key to another host.
      redirect: 'manual',
    });
    const text = withoutKeys(await response.text());
    const reply = response.ok ? parseJson(text) : undefined;
    if (isRecord(reply) && 'choices' in reply && hasOwnProtocol(spec))
      throw new InputError(`${nameOf(spec)} got a reply in another protocol. ${adviceOnProtocol(spec)}`);
    const status = statusWithin(reply) ?? response.status;
    return new Response(text || null, { status, headers: [...response.headers] });
  };
  return send as typeof globalThis.fetch;
}
