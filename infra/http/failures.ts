import { AccessError, InputError, messageOf, OutageError, RateLimitError } from '../../core/errors';
import { asText, isRecord, parseJson, type Json } from '../../core/json';
import { clipped } from '../../core/text';
import { redacted } from '../host/secrets';

export interface HttpFailure {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** Providers send these as 400 or 429, where they look like a bad request or a passing limit. */
const SPENT_QUOTA =
  /insufficient_quota|spend_limit|billing_hard_limit|credit balance is too low|(?:workspace|API) usage limits|credits are depleted|tokens per day|"quotaId":\s*"[^"]*PerDay/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/** One request is larger than a whole minute's allowance, so waiting won't help. */
const NEVER_FITS = /request too large for .{1,300} per min/i;
/** These are the fault of the request's own content, so it would fail the same way every time. */
const OVERFLOW =
  /context[ _](?:length|window|size|limit)|maximum (?:context|prompt|model) length|(?:prompt|input) (?:is )?too long|too many (?:input )?tokens|input token count|token[ _]limit[ _]exceeded|exceed\w* (?:\w+ ){0,3}token limit|reduce the length|string_(?:above_max_length|too_long)|`inputs` tokens/i;
const REFUSED_CONTENT =
  /content[ _](?:policy|filter|management|exists risk)|invalid_prompt|flagged|data_inspection_failed|prohibited_content|request blocked: prompt|"refusal"/i;
const BAD_GENERATION = /tool_use_failed|json_validate_failed|output_parse_failed|failed_generation/;

/** Finish reasons that mean that the server gave up, whatever text came before. */
export const BROKEN_OFF = /abort|cancel|error|insufficient|timeout/i;

/** For `retry`, where a person waits for the answer and no workflow would ask again. */
export const THROUGH_OUTAGES = {
  retries: 5,
  shouldRetry: (error: unknown): boolean => error instanceof OutageError,
  delay: (attempt: number, error: unknown): number =>
    Math.min(60_000, (error as OutageError).retryAfterMs ?? 400 * 2 ** attempt),
};

/** The status that an error would have had, by the names that providers give to its kind. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/rate_limit|resource_exhausted|insufficient_quota/i, 429],
  [/authentication|invalid_api_key|unauthenticated/i, 401],
  [/permission/i, 403],
  [/billing/i, 402],
  [/not_found/i, 404],
  [/invalid|context_length|content_(?:policy|filter)/i, 400],
];

/**
 * Sorts a failed response into the world's, the user's or the candidate's.
 * The first two are thrown; for the candidate's, the reason is returned.
 */
export function candidateFault(who: string, { status, headers, body }: HttpFailure): string {
  const said = `${who} answered ${status}${detailOf(body)}`;
  // It quotes the row, which may say anything.
  if ([400, 403].includes(status) && (BAD_GENERATION.test(body) || body.includes('"flagged_input"')))
    return said;
  if (NEVER_FITS.test(body))
    throw new InputError(`${said} No wait will help: lower maxTokens, or have the limit raised.`);
  if (status === 402 || (status < 500 && SPENT_QUOTA.test(body)))
    throw new AccessError(`the quota is spent: ${said}`);
  if (status === 403 && REFUSED_CONTENT.test(body) && !/account|organization/i.test(body)) return said;
  if (status === 401 || status === 403 || BAD_KEY.test(body))
    throw new AccessError(`the key was refused: ${said}`);
  if (status === 429 || body.includes('rate_limit_exceeded'))
    throw new RateLimitError(said, retryAfterMs(headers, body));
  if ([408, 409, 424, 425, 498].includes(status) || status >= 500)
    throw new OutageError(said, retryAfterMs(headers, body));
  if (status === 413 || (status >= 400 && (OVERFLOW.test(body) || REFUSED_CONTENT.test(body)))) return said;
  throw new InputError(status < 400 ? `${said}; redirects are not followed` : said);
}

/** The error that a reply or an event of a stream holds, though its status was 200. */
function errorWithin(reply: unknown): unknown {
  if (!isRecord(reply)) return undefined;
  const [choice] = Array.isArray(reply.choices) ? (reply.choices as unknown[]) : [];
  const holder = [reply, reply.response, choice].filter(isRecord).find(({ error }) => error);
  return holder?.error ?? (reply.type === 'error' || reply.object === 'error' ? reply : undefined);
}

/** Undefined if the reply holds no error. One of an unknown kind is taken for an outage. */
export function statusWithin(reply: unknown): number | undefined {
  const error = errorWithin(reply);
  if (error === undefined) return undefined;
  const codes = isRecord(error) ? [error.code, error.status, error.type] : [];
  const status = codes.map(Number).find((code) => Number.isInteger(code) && code >= 400 && code < 600);
  return status ?? STATUS_BY_NAME.find(([name]) => name.test(codes.join()))?.[1] ?? 502;
}

export function transportFailure(who: string, error: unknown): OutageError {
  const cause = error instanceof Error && error.cause !== undefined ? `: ${messageOf(error.cause)}` : '';
  return new OutageError(
    redacted(`${who} could not be reached or broke off: ${clipped(messageOf(error) + cause, 300)}`),
  );
}

function detailOf(body: string): string {
  const parsed = parseJson(body);
  const error = errorWithin(parsed) ?? parsed;
  const { message, metadata } = isRecord(error) ? error : { message: error, metadata: undefined };
  // OpenRouter says only "Provider returned error", and puts the provider's words here.
  const raw = isRecord(metadata) && metadata.raw ? ` ${asText(metadata.raw as Json)}` : '';
  const detail = redacted((typeof message === 'string' ? message : body) + raw)
    .replace(/\s+/g, ' ')
    .trim();
  return detail === '' ? '' : `: ${clipped(detail, 400)}`;
}

function retryAfterMs(headers: HttpFailure['headers'], body: string): number | undefined {
  const header = String(headers['retry-after'] ?? '');
  const hints = [
    Number(headers['retry-after-ms'] ?? NaN),
    header === '' ? NaN : Number(header) * 1000,
    Date.parse(header) - Date.now(),
    // Gemini puts it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  const hint = hints.find(Number.isFinite);
  return hint === undefined ? undefined : Math.max(0, hint);
}
