import { Context } from '@temporalio/activity';
import { retry } from 'es-toolkit/function';
import { pick } from 'es-toolkit/object';
import { messageOf } from '../../core/errors';
import type { RunRef } from '../../core/names';
import { isFinished, type ProgressRecord } from '../../core/run/stored-status';
import { postNotice } from '../../infra/hooks/http-hook';
import { THROUGH_OUTAGES } from '../../infra/http/failures';
import { metrics } from '../../infra/metrics/metrics';
import { RunRecords } from '../../infra/runs/run-records';
import type { Services } from '../services';

export interface Progress {
  run: RunRef;
  library: string;
  number: number;
  record: ProgressRecord;
  /** The run has just paused or ended. */
  isMilestone: boolean;
}

const NOTICE_ATTEMPTS = 4;
const ANNOUNCED = ['status', 'verdict', 'pauseReason', 'stopReason', 'error', 'test', 'usage'] as const;

/** Returns the cluster's rollout slots, which a run follows; 0 if there is no cluster or no such worker. */
export async function recordProgress(services: Services, progress: Progress): Promise<number> {
  const { run, number, record } = progress;
  const slots = await services.fleetSlots();
  const records = new RunRecords(services.archive(run.tenant), run.id);
  if ((await records.progress.createOrAdopt(number, record)) === record) count(progress);
  if (isFinished(record.status.status)) await records.recordEnd(number);
  services.demand.note(run, record.status);
  // After the record, so that whoever hears of it finds the run as it was announced.
  if (progress.isMilestone) await notify(services, records, progress);
  return slots;
}

function count({ run, library, record: { status, events } }: Progress): void {
  metrics.gateQueue.set({ tenant: run.tenant, library }, status.gate.queue.length);
  for (const event of events) {
    if (event.type === 'card') metrics.cards.inc({ outcome: event.outcome });
    if (event.type === 'trial') metrics.trials.inc({ purpose: event.purpose, decision: event.decision });
    if (event.type === 'audited')
      metrics.trials.inc({ purpose: 'audit', decision: event.passed ? 'accept' : 'reject' });
    if (event.type === 'commit') metrics.commits.inc();
    if (event.type === 'paused') metrics.pauses.inc();
  }
}

/** A notice that can't be delivered is logged, and never holds the run up for long. */
async function notify(services: Services, records: RunRecords, progress: Progress): Promise<void> {
  const { run, library, number, record } = progress;
  const spec = await records.spec();
  const { status, verdict, pauseReason, error } = record.status;
  if (!spec?.notify?.on.some((wanted) => wanted === status)) return;
  const text = `Run ${run.id} is ${status}: ${error ?? pauseReason ?? verdict}`;
  const body = { id: run.id, name: spec.name, library, ...pick(record.status, ANNOUNCED), text };
  const { http } = spec.notify;
  const post = async (): Promise<void> => {
    services.allowList.assertUrl(http);
    await postNotice(http, body, `${run.tenant}/${run.id}/${number}`);
  };
  // The run waits for this, so a receiver's `Retry-After` is not heeded.
  await retry(post, {
    ...THROUGH_OUTAGES,
    retries: NOTICE_ATTEMPTS - 1,
    delay: (attempt) => 500 * 2 ** attempt,
  }).catch((failure: unknown) => {
    Context.current().log.warn('A notice failed', { error: messageOf(failure) });
  });
}
