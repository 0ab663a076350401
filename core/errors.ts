/** The user's mistake: bad config, data or hook. The message names the cause and needs no stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export class NotFoundError extends InputError {}

/** A failure of the world that may pass: a transport error, 408, 429 or 5xx. Never a score. */
export class OutageError extends Error {
  override readonly name = 'OutageError';

  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** The other side says that requests come too fast. */
export class RateLimitError extends OutageError {}

/** A failure of the world that only a person can end: a bad key or a spent quota. It pauses the run. */
export class AccessError extends Error {
  override readonly name = 'AccessError';
}

/** A failure that isn't the input's fault and whose message says all there is to say. */
export class OperationError extends Error {
  override readonly name = 'OperationError';
}

export function messageOf(error: unknown): string {
  // Not `instanceof`: errors cross realms in tests and in users' modules.
  return typeof error === 'object' && error !== null && 'message' in error
    ? String(error.message)
    : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : undefined;
}

/** For values that an invariant guarantees. A failure here is a bug of ours. */
export function required<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`Internal error: missing ${what}`);
  return value;
}
