import { TenantBudgetError } from '../client/tenancy/tenant-budget';
import { InputError, messageOf, NotFoundError, OperationError, OutageError } from '../core/errors';
import { isRecord } from '../core/json';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

const CODES: Record<number, string> = {
  400: 'bad-input',
  401: 'unauthenticated',
  402: 'over-budget',
  403: 'forbidden',
  404: 'not-found',
  409: 'in-progress',
  413: 'too-large',
  415: 'not-json',
  422: 'key-reused',
  429: 'rate-limited',
  503: 'unavailable',
};

function statusOf(error: unknown): number {
  if (error instanceof NotFoundError) return 404;
  if (error instanceof InputError) return 400;
  if (error instanceof TenantBudgetError) return 402;
  if (error instanceof OutageError || error instanceof OperationError) return 503;
  const status = isRecord(error) ? error.statusCode : undefined;
  return typeof status === 'number' && status >= 400 && status < 500 ? status : 500;
}

/** Every error has this one shape. An unexpected one says nothing of the server's insides. */
export function replyFor(error: unknown): {
  status: number;
  body: { error: { code: string; message: string } };
} {
  const status = statusOf(error);
  const message = status === 500 ? "an unexpected error; the server's log has it" : messageOf(error);
  return {
    status,
    body: { error: { code: CODES[status] ?? (status === 500 ? 'internal' : 'bad-input'), message } },
  };
}
