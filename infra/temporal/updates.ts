import { isGrpcServiceError, ServiceError } from '@temporalio/client';
import { retry } from 'es-toolkit/function';
import { messageOf, OperationError } from '../../core/errors';

/** gRPC's cancelled, invalid argument, permission denied, unimplemented and unauthenticated. */
const LASTING = [1, 3, 7, 12, 16];

function mayPass(error: unknown): boolean {
  return (
    error instanceof ServiceError && !(isGrpcServiceError(error.cause) && LASTING.includes(error.cause.code))
  );
}

/**
 * Temporal refuses an Update while the workflow's tasks are timing out, as they do after a worker was killed. `send` must
 * give each try the same id, so that it is carried out once.
 */
export async function sendUpdate<T>(send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await retry(send, { retries: 30, delay: 1000, shouldRetry: mayPass, signal });
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    throw new OperationError(`Temporal did not take the command: ${messageOf(error.cause ?? error)}`);
  }
}
