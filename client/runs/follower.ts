import { setTimeout as sleep } from 'node:timers/promises';
import { OperationError, OutageError } from '../../core/errors';
import type { RunRef } from '../../core/names';
import type { RunEvent } from '../../core/run/events';
import type { Command } from '../../core/run/messages';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import { isFinished, type StoredStatus } from '../../core/run/stored-status';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';
import { resultOf, statusBeforeStart } from './result';
import { isEmbedded, type Session } from './session';

export interface FollowOptions {
  /** Called with the run's standing and what has happened since the last call. */
  onProgress?: (result: RunResult, events: RunEvent[]) => void;
  /** Stops following. A run that this process carries out is first paused, once its calls in flight have ended. */
  signal?: AbortSignal;
}

const POLL_MS = 60;
const CLUSTER_POLL_MS = 250;
const WORKFLOW_CHECK_MS = 5000;
const UNHEARD_MS = 90_000;

type Condition = (status: StoredStatus, record: number) => boolean;

interface Position {
  /** Of the last record that has been read; 0 before the first. */
  number: number;
  status: StoredStatus;
}

/** @internal Reads a run's progress records as they are written. */
export class Follower {
  readonly records: RunRecords;
  private readonly run: RunRef;

  constructor(
    private readonly archive: Archive,
    private readonly spec: RunSpec,
  ) {
    this.records = new RunRecords(archive, spec.id);
    this.run = { tenant: archive.tenant, id: spec.id };
  }

  async status(): Promise<StoredStatus> {
    return (await this.latest()).status;
  }

  async follow(options: FollowOptions, isDone: Condition): Promise<StoredStatus> {
    return this.followFrom(await this.latest(), options, isDone);
  }

  /** The records after `after`, or from the latest, until the run ends. */
  async *stream(
    after: number | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<{ number: number; result: RunResult; events: RunEvent[] }> {
    const latest = await this.latest();
    let number = Math.min(after ?? Math.max(0, latest.number - 1), latest.number);
    if (number === latest.number && isFinished(latest.status.status)) return;
    while (!signal.aborted) {
      const record = await this.records.progress.read(number + 1);
      if (record === undefined) {
        await sleep(CLUSTER_POLL_MS);
        continue;
      }
      const result = await resultOf(this.archive, this.spec, record.status);
      yield { number: ++number, result, events: record.events };
      if (isFinished(record.status.status)) return;
    }
  }

  async revive({ client }: Session): Promise<void> {
    const { ensureWorkflow } = await import('../../infra/temporal/run-workflow.js');
    await ensureWorkflow(client, this.run, this.spec, this.records);
  }

  /** Follows the run until it has taken the command in and `until` holds, or it has finished. */
  async send(
    session: Session,
    command: Command,
    options: FollowOptions,
    until: Condition,
  ): Promise<StoredStatus> {
    const link = await import('./workflow-link.js');
    const { run } = this;
    const from = await this.latest();
    await this.revive(session);

    const sentAt = Date.now();
    let checkedAt = sentAt;
    const request: { record?: number; failure?: Error; isHeard?: boolean } = {};
    const asking = new AbortController();
    link.sendCommand(session.client, run, command, asking.signal).then(
      (record) => (request.record = record),
      (error: unknown) => (request.failure = error as Error),
    );
    const check = async (): Promise<void> => {
      session.workers?.assertHealthy();
      if (request.failure) throw request.failure;
      if (Date.now() - checkedAt < WORKFLOW_CHECK_MS) return;
      checkedAt = Date.now();
      if (!request.isHeard && !session.workers && checkedAt - sentAt > UNHEARD_MS)
        throw new OperationError('no control worker has answered. Start one, and try again.');
      if ((await link.isRunning(session.client, run)) || isFinished((await this.status()).status)) return;
      throw new OperationError(
        `the workflow of run ${run.id} was terminated. "ratchet resume ${run.id}" goes on from the store.`,
      );
    };
    const isDone: Condition = (status, record) => {
      request.isHeard = record >= (request.record ?? Infinity);
      return isFinished(status.status) || (request.isHeard && until(status, record));
    };
    const last = await this.followFrom(from, options, isDone, check).finally(() => asking.abort());
    // An interruption that comes before the command has been heard must not be taken for the old pause.
    return request.isHeard || isFinished(last.status) ? last : { ...last, status: 'running' };
  }

  private async latest(): Promise<Position> {
    const last = await this.records.lastProgress();
    return last
      ? { number: last.number, status: last.value.status }
      : { number: 0, status: statusBeforeStart(this.spec, this.archive.tenant) };
  }

  private async followFrom(
    { number, status }: Position,
    { onProgress, signal }: FollowOptions,
    isDone: Condition,
    whileWaiting?: () => Promise<void>,
  ): Promise<StoredStatus> {
    while (!isDone(status, number) && !signal?.aborted) {
      try {
        const record = await this.records.progress.read(number + 1);
        if (record) {
          const result = onProgress && (await resultOf(this.archive, this.spec, record.status));
          number++;
          status = record.status;
          if (result) onProgress(result, record.events);
          continue;
        }
        await whileWaiting?.();
      } catch (error) {
        // A cluster's run outlasts an outage of the store, and so does following it.
        if (!(error instanceof OutageError) || isEmbedded()) throw error;
      }
      await sleep(isEmbedded() ? POLL_MS : CLUSTER_POLL_MS);
    }
    return status;
  }
}
