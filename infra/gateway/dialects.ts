// What the gateway has to know of each API: where it goes, what it may cost, and whether a reply is whole.
import { filterValues } from '../../core/collections';
import { isRecord, parseJson } from '../../core/json';
import { BROKEN_OFF, statusWithin } from '../http/failures';
import type { TokenCounts } from '../models/prices';

type Body = Record<string, unknown>;

export interface Route {
  provider: 'openai' | 'anthropic';
  /** After the provider's versioned base URL. */
  path: string;
  /** The field that limits the reply's length, if the reply has any. */
  limitField?: string;
}

export const ROUTES: Route[] = [
  { provider: 'openai', path: '/chat/completions', limitField: 'max_completion_tokens' },
  { provider: 'openai', path: '/completions', limitField: 'max_tokens' },
  { provider: 'openai', path: '/responses', limitField: 'max_output_tokens' },
  { provider: 'openai', path: '/embeddings' },
  { provider: 'anthropic', path: '/messages', limitField: 'max_tokens' },
  { provider: 'anthropic', path: '/messages/count_tokens' },
];

const DEFAULT_OUTPUT_LIMIT = 16_384;

function numberAt(value: unknown, ...path: string[]): number | undefined {
  const found = path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
  return typeof found === 'number' && found >= 0 ? found : undefined;
}

function asksForUsage({ stream_options: options }: Body): boolean {
  return isRecord(options) && options.include_usage === true;
}

/** The request as it is sent on: a stream must report its usage, and under a budget a reply must have a limit. */
export function prepare(
  { path, limitField }: Route,
  body: Body,
  mustBeBounded: boolean,
): { body: Body; mostOutput: number } {
  const limits = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'].flatMap(
    (field) => numberAt(body, field) ?? [],
  );
  const limit = limits.length > 0 ? Math.max(...limits) : DEFAULT_OUTPUT_LIMIT;
  const sent = { ...body };
  if (limitField !== undefined && limits.length === 0 && mustBeBounded) sent[limitField] = limit;
  if (body.stream === true && path.endsWith('/completions') && !asksForUsage(body))
    sent.stream_options = { include_usage: true };
  return {
    body: sent,
    mostOutput: limitField === undefined ? 0 : limit * Math.max(1, numberAt(body, 'n') ?? 1),
  };
}

/** Codex heads a tool's output with how long it took, and with a random id. */
function withoutTimings(output: unknown): unknown {
  if (Array.isArray(output)) return output.map(withoutTimings);
  if (isRecord(output)) return { ...output, text: withoutTimings(output.text) };
  return typeof output === 'string'
    ? output.replace(/^(?:Wall time|Chunk ID):? .*$|"duration_seconds":[\d.]+/gm, '')
    : output;
}

/** Clients make these up anew each time they start, and the reply doesn't depend on them. */
export function withoutSessionIds(body: Body): Body {
  const input = Array.isArray(body.input)
    ? body.input.map((item: unknown) =>
        isRecord(item) && item.type !== 'item_reference'
          ? { ...item, id: undefined, output: withoutTimings(item.output) }
          : item,
      )
    : body.input;
  const fields = ['metadata', 'client_metadata', 'user', 'safety_identifier', 'prompt_cache_key'];
  return filterValues<unknown>({ ...body, input }, (_, field) => !fields.includes(field));
}

interface Reading {
  /** An error inside a 200 or a stream, as the response that it would have been by itself. */
  failure?: { status: number; body: string };
  /** False for a reply that broke off. */
  isWhole: boolean;
  /** Absent if it reports no usage. */
  tokens?: TokenCounts;
  /** A client that didn't ask for the usage chunk may trip over its empty `choices`. */
  asRequested: string;
}

export function readReply(request: Body, reply: string): Reading {
  const whole = parseJson(reply);
  const events = whole === undefined ? reply.split(/(?<=\r?\n\r?\n)/) : [reply];
  const data: unknown[] = events.map((event) => whole ?? parseJson(/^data: ?(.*)$/m.exec(event)?.[1] ?? ''));
  const parts = data.filter(isRecord);
  const [failure] = parts.flatMap((part) => {
    const status = statusWithin(part);
    return status === undefined ? [] : { status, body: JSON.stringify(part) };
  });
  const finishes = parts.flatMap(({ choices }) =>
    Array.isArray(choices) ? choices.filter(isRecord).map((choice) => choice.finish_reason) : [],
  );
  const ends = ({ type }: Body): boolean =>
    ['message_stop', 'response.completed', 'response.incomplete'].includes(String(type));
  const hasEnded =
    isRecord(whole) || parts.some(ends) || finishes.some(Boolean) || /^data: ?\[DONE\]/m.test(reply);
  const hidesUsage = whole === undefined && request.stream === true && !asksForUsage(request);
  return {
    failure,
    isWhole: hasEnded && !BROKEN_OFF.test(finishes.join()),
    tokens: tokensIn(parts),
    asRequested: events.filter((_, index) => !(hidesUsage && isUsageOnly(data[index]))).join(''),
  };
}

function isUsageOnly(data: unknown): boolean {
  return isRecord(data) && isRecord(data.usage) && Array.isArray(data.choices) && data.choices.length === 0;
}

function tokensIn(parts: readonly Body[]): TokenCounts | undefined {
  // Streams repeat their running totals, so the largest is the last word.
  const usages = parts
    .flatMap((part) =>
      [part, part.message, part.response].map((holder) => (isRecord(holder) ? holder.usage : undefined)),
    )
    .filter(isRecord);
  const most = (...path: string[]): number =>
    usages.reduce((found, usage) => Math.max(found, numberAt(usage, ...path) ?? 0), 0);
  if (usages.length === 0) return undefined;
  const [read, cacheWrite] = [most('cache_read_input_tokens'), most('cache_creation_input_tokens')];
  return {
    input: Math.max(most('prompt_tokens'), most('input_tokens')) + read + cacheWrite,
    output: Math.max(most('completion_tokens'), most('output_tokens')),
    cacheRead:
      read + most('prompt_tokens_details', 'cached_tokens') + most('input_tokens_details', 'cached_tokens'),
    cacheWrite,
  };
}
