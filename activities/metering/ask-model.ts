import { nameOf, type ModelName } from '../../core/config/model-names';
import { OutageError } from '../../core/errors';
import type { ModelSpec } from '../../core/run/spec';
import type { Prompt } from '../../core/search/briefing';
import type { ModelReply, ModelRequest } from '../../infra/models/generate';
import type { Charge, Meter } from './meter';

export type Call = Omit<Charge, 'most'>;

const EMPTY_REPLIES_BEFORE_PROBE = 7;
const PROBE: ModelRequest = { messages: [{ role: 'user', content: 'Reply with the JSON {"ok": true}.' }] };

export function requestOf({ system, user }: Partial<Prompt> & Pick<Prompt, 'user'>): ModelRequest {
  return { system: system?.trim() ? system : undefined, messages: [{ role: 'user', content: user }] };
}

/** Providers set their limits for each key and model. */
export function endpointName({
  baseUrl,
  apiKeyEnv,
  ...name
}: ModelName & Pick<ModelSpec, 'baseUrl' | 'apiKeyEnv'>): string {
  return [nameOf(name), baseUrl, apiKeyEnv].join(' ');
}

function isEmpty(reply: ModelReply): boolean {
  return 'text' in reply && !reply.truncated && !reply.toolUse && reply.text.trim() === '';
}

/**
 * An empty reply may be an outage or the prompt's own doing. It is asked for again, and blamed on the prompt
 * only if the model answers a trivial request in between and then comes back empty once more.
 */
export async function askModel(
  meter: Meter,
  call: Call,
  model: ModelSpec,
  request: ModelRequest,
): Promise<ModelReply> {
  // The SDK takes a while to load, and many runs have no model.
  const { generate, mostCostOf } = await import('../../infra/models/generate.js');
  const send = (suffix: string, content: ModelRequest): Promise<{ value: ModelReply; fresh: boolean }> =>
    meter.pay(
      {
        id: call.id,
        part: call.part + suffix,
        opens: suffix === '' ? call.opens : undefined,
        again: call.again === true || suffix !== '',
        most: mostCostOf(model, content),
        provider: model.provider,
        endpoint: endpointName(model),
      },
      (signal) => generate(model, content, signal),
    );

  let modelIsUp = false;
  for (let attempt = 1; ; attempt++) {
    const { value: reply } = await send(attempt === 1 ? '' : `-again-${attempt}`, request);
    if (!isEmpty(reply)) return reply;
    if (modelIsUp)
      return { error: `the model's reply was empty ${attempt} times, although it answers other requests` };
    if (attempt % EMPTY_REPLIES_BEFORE_PROBE !== 0) continue;

    const probe = await send(`-probe-${attempt}`, PROBE);
    modelIsUp = !isEmpty(probe.value);
    if (!modelIsUp && probe.fresh) throw new OutageError(`${nameOf(model)} sends only empty replies`);
  }
}
