import { nameOf } from '../../core/config/model-names';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { InputError, OutageError } from '../../core/errors';
import { TIMED_OUT } from '../host/deadline';
import { redacted, withoutKeys } from '../host/secrets';
import { candidateFault } from '../http/failures';
import { post } from '../http/post';
import { costOf, hasPrice, mostCost, mostTokens, type Priced } from '../models/prices';
import { endpointOf } from '../models/providers';
import { prepare, readReply } from './dialects';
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
  { price, needsPrice }: Pick<Priced, 'price'> & { needsPrice: boolean },
  metered: Record<keyof Cost, boolean>,
): Forwarding {
  const { provider, path, limitField } = asked.route;
  const model = { provider, id: String(asked.body.model), price };
  if (metered.usd && needsPrice && !hasPrice(model)) {
    throw new InputError(
      `budget.usd can't be kept, because the price of ${model.id} is not known. Give the hook "price: {input, output}".`,
    );
  }
  const { body, mostOutput } = prepare(asked.route, asked.body, metered.tokens || metered.usd);
  const text = JSON.stringify(body);
  const bounds = mostTokens(text, mostOutput);
  const who = nameOf(model);

  const send: Forwarding['send'] = async (signal) => {
    const { url = '', query, key = 'none' } = endpointOf({ provider });
    const credentials = provider === 'openai' ? { authorization: `Bearer ${key}` } : { 'x-api-key': key };
    const headers = { ...asked.headers, ...credentials };
    const limits = { timeoutSeconds: TIMEOUT_SECONDS, mostReplyBytes: MOST_REPLY_BYTES };
    const address = url + path + (query && `?${query}`);
    const answer = await post({ url: address, who, headers, body: text, ...limits }, signal);
    if (answer === TIMED_OUT) throw new OutageError(`${who} gave no answer within ${TIMEOUT_SECONDS} s`);
    const said = (answer.status < 300 ? withoutKeys : redacted)(answer.text ?? '');
    const reply = readReply(asked.body, said);
    const response = { ...answer, body: reply.asRequested, ...(answer.status < 300 && reply.failure) };

    const value = {
      status: response.status,
      contentType: String(
        (response.status === answer.status && answer.headers['content-type']) || 'application/json',
      ),
      body: response.body,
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
    if (!reply.isWhole) throw new OutageError(`${who} broke off its answer`);
    const unreported = { input: bounds.input, output: Math.min(bounds.output, Buffer.byteLength(said)) };
    return {
      value,
      cost: reply.tokens || limitField !== undefined ? costOf(model, reply.tokens ?? unreported) : NO_COST,
    };
  };
  return { most: mostCost(model, bounds), send };
}
