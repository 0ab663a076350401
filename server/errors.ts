import type { FastifyReply, FastifyRequest } from 'fastify';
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
  500: 'internal',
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
export function sendError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const status = statusOf(error);
  const message = status === 500 ? "an unexpected error; the server's log has it" : messageOf(error);
  const code = CODES[status] ?? 'bad-input';
  if (status >= 500) request.log.error({ err: error }, 'A request failed');
  void reply.status(status).send({ error: { code, message } });
}
