import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Halt, Paid, Terms } from '../../core/budget/metering';
import { AccessError, InputError, messageOf, OperationError, OutageError } from '../../core/errors';
import { runWorkflowId } from '../../core/names';
import { redacted } from '../../infra/host/secrets';
import { metrics } from '../../infra/metrics/metrics';
import { callees } from '../../methods/registry';
import { openScope, type RunScope, type ScopeContext } from '../runs/run-context';
import type { Services } from '../services';
import { HaltError, Meter, type Interruptions } from './meter';

export type PaidInput<T = unknown> = RunScope & { terms: Terms } & T;

export interface Step extends ScopeContext {
  meter: Meter;
  isPreflight?: boolean;
}

/** A worker that is draining would otherwise take the same step straight back. */
const DRAINING_PAUSE_MS = 200;

/**
 * Runs a step that may pay for calls. It never fails: whatever stops it is returned as a halt, with the
 * receipt and with `value` as far as `work` has filled it in.
 */
export async function paidStep<T>(
  services: Services,
  input: PaidInput,
  value: T,
  work: (step: Step) => Promise<void>,
): Promise<Paid<T>> {
  const interruptions = interruptionsOf(services);
  const meter = new Meter(
    services.archive(input.run.tenant),
    input.terms,
    interruptions,
    services.rateLimits,
  );
  metrics.busySlots.inc();
  services.paying.set(meter, runWorkflowId(input.run));
  try {
    const scope = await openScope(services, input);
    assertCalleesAllowed(scope);
    await work({ ...scope, meter });
    return { ...meter.receipt(), value };
  } catch (error) {
    const receipt = meter.receipt(interruptions.signal.aborted ? { kind: 'yield' } : haltFor(error));
    if (services.isDraining() && meter.freshRequests === 0) await sleep(DRAINING_PAUSE_MS);
    return { ...receipt, value };
  } finally {
    metrics.busySlots.dec();
    services.paying.delete(meter);
  }
}

function assertCalleesAllowed({ spec, services: { allowList } }: ScopeContext): void {
  for (const [, callee] of callees(spec)) {
    const url = callee.kind === 'http' ? callee.http : callee.kind === 'model' ? callee.baseUrl : undefined;
    if (url !== undefined) allowList.assertUrl(url);
    if (callee.kind === 'module') allowList.assertModule(callee.path);
    if (callee.kind === 'model' && callee.apiKeyEnv !== undefined) allowList.assertSecret(callee.apiKeyEnv);
    if (callee.kind === 'http')
      for (const [, name = ''] of Object.values(callee.headers ?? {})
        .join('\n')
        .matchAll(/\$\{(\w+)\}/g))
        allowList.assertSecret(name);
  }
  allowList.assertSandbox(spec.sandbox?.config ?? {});
}

function interruptionsOf(services: Services): Interruptions {
  const context = Context.current();
  const abandon = new AbortController();
  setMaxListeners(0, abandon.signal);
  context.cancellationSignal.addEventListener('abort', () => {
    // An attempt that has been superseded finishes its request: the reply is paid for, and may be the first.
    const { cancelRequested, workerShutdown } = context.cancellationDetails ?? {};
    if (cancelRequested || workerShutdown) abandon.abort();
  });
  return {
    signal: abandon.signal,
    mustYield: () => context.cancellationSignal.aborted || services.isDraining(),
  };
}

export function haltFor(error: unknown): Halt {
  if (error instanceof HaltError) return error.halt;
  const reason = redacted(messageOf(error));
  if (error instanceof OutageError) return { kind: 'outage', reason, retryAfterMs: error.retryAfterMs };
  if (error instanceof InputError) return { kind: 'fail', reason };
  if (error instanceof AccessError || error instanceof OperationError) return { kind: 'pause', reason };
  // Perhaps a fault of ours. A pause keeps the run for a worker that has the fix.
  Context.current().log.error('A step failed unexpectedly', { error });
  return { kind: 'pause', reason: `unexpected error: ${reason}` };
}
