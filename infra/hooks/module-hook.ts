import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { AccessError, codeOf, InputError, messageOf, OutageError } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { ModuleRef } from '../../core/run/spec';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { redacted } from '../host/secrets';
import { candidateFault } from '../http/failures';
import { hashBytes } from '../store/hashing';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, missedDeadline, type HookOutcome } from './outcome';

export type UserFunction = (request: unknown, context: { signal: AbortSignal }) => unknown;

const TRANSPORT_CODES = /^(ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPIPE|EHOSTUNREACH|ENETUNREACH|UND_ERR_)/;
const loaded = new Map<string, UserFunction>();

export async function loadFunction({ path, exportName, digest }: ModuleRef): Promise<UserFunction> {
  const key = `${path}#${exportName}@${digest ?? ''}`;
  const known = loaded.get(key);
  if (known) return known;

  // Scores from two versions of a hook can't be compared, so the run waits for its own to come back.
  const content = await readFile(path).catch(() => undefined);
  if (content === undefined || (digest !== undefined && hashBytes(content) !== digest)) {
    throw new AccessError(`${path} has changed or gone since the run began. Restore it, or start a new run.`);
  }
  let exported: Record<string, unknown>;
  try {
    // Node keeps a module by its URL and, for CommonJS, by its path; an edited file needs both forgotten.
    Reflect.deleteProperty(require.cache, path);
    exported = (await import(`${pathToFileURL(path).href}?${digest ?? ''}`)) as Record<string, unknown>;
  } catch (error) {
    throw new InputError(`${path} could not be loaded: ${messageOf(error)}`);
  }
  const commonJs = isRecord(exported.default) ? exported.default : {};
  const found = [exported[exportName], commonJs[exportName]].find((each) => typeof each === 'function');
  if (found === undefined) {
    const names = Object.entries({ ...commonJs, ...exported }).filter(
      ([, each]) => typeof each === 'function',
    );
    throw new InputError(
      `${path} exports no function "${exportName}". It exports: ${names.map(([name]) => name).join(', ') || 'none'}.`,
    );
  }
  loaded.set(key, found as UserFunction);
  return found as UserFunction;
}

export async function callModuleHook(
  hook: ModuleRef & { timeoutSeconds?: number },
  request: unknown,
  signal: AbortSignal,
): Promise<HookOutcome> {
  return callUserFunction(await loadFunction(hook), { ...hook, who: hook.path }, request, signal);
}

export async function callUserFunction(
  call: UserFunction,
  { who, timeoutSeconds: seconds = DEFAULT_HOOK_TIMEOUT_SECONDS }: { who: string; timeoutSeconds?: number },
  request: unknown,
  signal: AbortSignal,
): Promise<HookOutcome> {
  try {
    // A copy, so that a hook which changes its argument can't change a cached task.
    const copy: unknown = JSON.parse(JSON.stringify(request));
    const reply = await withDeadline(seconds * 1000, signal, (deadline) =>
      Promise.resolve(call(copy, { signal: deadline })),
    );
    return reply === TIMED_OUT ? missedDeadline(seconds) : { reply };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof InputError) throw error;
    return { crash: crashOrOutage(who, error) };
  }
}

/** A module that calls a provider lets its SDK's errors through, and an outage there is no fault of the candidate. */
function crashOrOutage(who: string, error: unknown): string {
  const message = redacted(messageOf(error));
  for (
    let cause = error, depth = 0;
    isRecord(cause) && depth < 5;
    cause = cause.cause ?? cause.lastError, depth++
  ) {
    if (TRANSPORT_CODES.test(codeOf(cause) ?? ''))
      throw new OutageError(`${who} lost a connection: ${message}`);
    const status = cause.status ?? cause.statusCode;
    if (typeof status === 'number' && ([401, 402, 403, 408, 429].includes(status) || status >= 500)) {
      return candidateFault(`a service called by ${who}`, {
        status,
        headers: {},
        body: `${message} ${codeOf(cause) ?? ''}`,
      });
    }
  }
  return `it threw: ${message}`;
}
