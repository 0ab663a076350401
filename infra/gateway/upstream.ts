import { request } from 'undici';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { InputError, OutageError } from '../../core/errors';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { redacted } from '../host/secrets';
import { connections, readUpTo } from '../http/connections';
import { candidateFault, transportFailure } from '../http/failures';
import { costOf, hasPrice, mostTokens, type Priced } from '../models/prices';
import { endpointOf } from '../models/providers';
import { asRequested, prepare, readReply } from './dialects';
import type { GatewayReply, GatewayRequest } from './gateway-server';

const TIMEOUT_SECONDS = 900;
const MOST_REPLY_BYTES = 64 * 1024 * 1024;

export interface Forwarding {
  most: Cost;
  /** One attempt, with the real key. The world's failures are thrown, and never reach the agent. */
  send: (signal: AbortSignal) => Promise<{ value: GatewayReply; cost: Cost }>;
}

export function forwardingOf(
  asked: GatewayRequest,
  price: Priced['price'],
  metered: Record<keyof Cost, boolean>,
): Forwarding {
  const { provider, path, limitField } = asked.route;
  const model = { provider, id: String(asked.body.model), price };
  if (metered.usd && !hasPrice(model)) {
    throw new InputError(
      `budget.usd can't be kept, because the price of ${model.id} is not known. Give the hook "price: {input, output}".`,
    );
  }
  const { body, mostOutput } = prepare(asked.route, asked.body, metered.tokens || metered.usd);
  const text = JSON.stringify(body);
  const bounds = mostTokens(text, mostOutput);
  const who = `${provider}/${model.id}`;

  const send: Forwarding['send'] = async (signal) => {
    const { url, key = 'none' } = endpointOf({ provider });
    const credentials = provider === 'openai' ? { authorization: `Bearer ${key}` } : { 'x-api-key': key };
    const headers = { ...asked.headers, 'content-type': 'application/json', ...credentials };
    const response = await withDeadline(TIMEOUT_SECONDS * 1000, signal, async (deadline) => {
      const reply = await request(url + path, {
        method: 'POST',
        headers,
        body: text,
        dispatcher: connections,
        signal: deadline,
      });
      const content = await readUpTo(reply.body, MOST_REPLY_BYTES);
      return { status: reply.statusCode, headers: reply.headers, body: redacted(content?.toString() ?? '') };
    }).catch((error: unknown) => {
      signal.throwIfAborted();
      throw transportFailure(who, error);
    });
    if (response === TIMED_OUT) throw new OutageError(`${who} gave no answer within ${TIMEOUT_SECONDS} s`);

    const value = {
      status: response.status,
      contentType: String(response.headers['content-type'] ?? 'application/json'),
      body: asRequested(asked.body, response.body),
    };
    if (response.status >= 300) {
      try {
        candidateFault(who, response);
      } catch (error) {
        // The agent wrote the request, so a bad one is for the agent to hear of.
        if (!(error instanceof InputError) || response.status < 400) throw error;
      }
      return { value, cost: NO_COST };
    }
    const reply = readReply(response.body);
    if (reply === undefined) throw new OutageError(`${who} broke off its answer`);
    const unreported = {
      input: bounds.input,
      output: Math.min(bounds.output, Buffer.byteLength(response.body)),
    };
    return {
      value,
      cost: reply.tokens || limitField !== undefined ? costOf(model, reply.tokens ?? unreported) : NO_COST,
    };
  };
  return { most: costOf(model, bounds), send };
}
