import { AccessError, InputError, messageOf, OutageError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { clipped } from '../../core/text';
import { redacted } from '../host/secrets';

export interface HttpFailure {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** Providers send these as 400 or 429, where they look like a bad request or a passing limit. */
const SPENT_QUOTA =
  /insufficient_quota|spend_limit|billing_hard_limit|credit balance is too low|specified API usage limits|"quotaId":\s*"[^"]*PerDay/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/** The request's own content is at fault, so it would fail the same way every time. */
const BAD_CONTENT =
  /context[ _](length|window|size)|maximum context|prompt is too long|too many tokens|input token count|string_above_max_length|content[ _](policy|filter|management)|invalid_prompt/i;

/**
 * Sorts a failed response into the world's, the user's or the candidate's.
 * The first two are thrown; for the candidate's, the reason is returned.
 */
export function candidateFault(who: string, { status, headers, body }: HttpFailure): string {
  const said = `${who} answered ${status}${detailOf(body)}`;
  if (status === 402 || (status < 500 && SPENT_QUOTA.test(body)))
    throw new AccessError(`the quota is spent: ${said}`);
  if (status === 401 || status === 403 || BAD_KEY.test(body))
    throw new AccessError(`the key was refused: ${said}`);
  if ([408, 409, 425, 429].includes(status) || status >= 500)
    throw new OutageError(said, retryAfterMs(headers, body));
  if (status === 413 || (status >= 400 && BAD_CONTENT.test(body))) return said;
  throw new InputError(status < 400 ? `${said}; redirects are not followed` : said);
}

export function transportFailure(who: string, error: unknown): OutageError {
  const cause = error instanceof Error && error.cause !== undefined ? `: ${messageOf(error.cause)}` : '';
  return new OutageError(
    redacted(`${who} could not be reached or broke off: ${clipped(messageOf(error) + cause, 300)}`),
  );
}

function detailOf(body: string): string {
  const parsed = parseJson(body);
  const error = isRecord(parsed) ? (parsed.error ?? parsed) : body;
  const message =
    isRecord(error) && typeof error.message === 'string'
      ? error.message
      : typeof error === 'string'
        ? error
        : body;
  return message.trim() === '' ? '' : `: ${clipped(redacted(message).replace(/\s+/g, ' ').trim(), 300)}`;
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
