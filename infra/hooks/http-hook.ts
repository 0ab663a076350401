import { mapValues } from '../../core/collections';
import type { HttpHook } from '../../core/config/hooks';
import { AccessError, InputError, OutageError } from '../../core/errors';
import { parseReply } from '../../core/json';
import { clipped } from '../../core/text';
import { TIMED_OUT } from '../host/deadline';
import { readSecret, withoutKeys } from '../host/secrets';
import { candidateFault } from '../http/failures';
import { post } from '../http/post';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, missedDeadline, MOST_REPLY_BYTES, type HookOutcome } from './outcome';

/** `${NAME}` is filled from the worker's environment, so that secrets stay out of the stored config. */
export function headersOf(hook: HttpHook): Record<string, string> {
  return mapValues(hook.headers ?? {}, (value) =>
    value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const secret = readSecret(name);
      if (secret === undefined) throw new AccessError(`${name} is not set`);
      return secret;
    }),
  );
}

export async function callHttpHook(hook: HttpHook, body: unknown, signal: AbortSignal): Promise<HookOutcome> {
  const { origin, pathname } = new URL(hook.http);
  const who = origin + pathname;
  const seconds = hook.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS;
  const request = { url: hook.http, who, headers: headersOf(hook), body: JSON.stringify(body) };
  const response = await post(
    { ...request, timeoutSeconds: seconds, mostReplyBytes: MOST_REPLY_BYTES },
    signal,
  );
  if (response === TIMED_OUT) return missedDeadline(seconds);
  const { status, text } = response;
  if (status >= 300) return { crash: candidateFault(who, { ...response, body: text ?? '' }) };
  if (text === undefined) return { crash: `its reply is longer than ${MOST_REPLY_BYTES} bytes` };
  const reply = parseReply(withoutKeys(text).trim());
  if (reply === undefined)
    throw new InputError(
      `${who} replied with something other than JSON: ${JSON.stringify(clipped(text, 120))}`,
    );
  return { reply };
}

const NOTICE_LIMITS = { timeoutSeconds: 5, mostReplyBytes: 128 * 1024 };

/** It may arrive twice, and `key` lets the receiver tell. */
export async function postNotice(url: string, body: unknown, key: string): Promise<void> {
  const who = new URL(url).origin;
  const headers = { 'idempotency-key': key };
  const reply = await post({ url, who, headers, body: JSON.stringify(body), ...NOTICE_LIMITS });
  if (reply === TIMED_OUT)
    throw new OutageError(`${who} gave no answer within ${NOTICE_LIMITS.timeoutSeconds} s`);
  if (reply.status >= 300) throw new InputError(candidateFault(who, { ...reply, body: '' }));
}
