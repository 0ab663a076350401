import { InputError } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import type { RunEvent } from '../../core/run/events';
import type { Command, RunChanges } from '../../core/run/messages';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import { isFinished, type StoredStatus } from '../../core/run/stored-status';
import { returnFunctions } from '../../infra/hooks/function-hook';
import { isHosted } from '../../infra/temporal/embedded-server';
import { CLIENT_PARTS, type TreeNode } from '../../methods/registry/client';
import type { Environment } from '../environment';
import type { OrderOptions } from '../library/orders';
import { checkFunctions, checkKeys } from '../planning/preflight';
import { spendTest } from '../results/spend-test';
import { failuresOf, taskRowsWithRollouts, type Failures, type TaskRows } from '../results/task-rows';
import type { Garbage } from '../retention/collect-garbage';
import { deleteRun } from '../retention/delete';
import { openRunSource } from '../views/sources';
import { checkChanges } from './changes';
import { evaluationOf, explanationOf, type Evaluation, type Explanation } from './evaluation';
import { exportRun, type ExportOptions, type ExportReport } from './export';
import { bundleOf, type ExportBundle } from './export-bundle';
import { Follower, type FollowOptions } from './follower';
import { resultOf } from './result';
import { inSession, isEmbedded } from './session';

export type { FollowOptions };

/** How long an interrupted process waits for its calls in flight. */
const INTERRUPT_GRACE_MS = 30_000;

const isPaused = ({ status }: StoredStatus): boolean => status === 'paused';

/** One run. Reading needs only the store; anything else connects to Temporal, and starts it if embedded. */
export class RunHandle {
  readonly id: string;
  /** @internal */
  readonly follower: Follower;

  /** @internal Handles come from `Ratchet`. */
  constructor(
    private readonly environment: Environment,
    private readonly spec: RunSpec,
  ) {
    this.id = spec.id;
    this.follower = new Follower(environment.archive, spec);
  }

  async status(): Promise<RunResult> {
    return this.present(await this.storedStatus());
  }

  /** False if the run is embedded and no process is working on it, as after a crash. */
  isBeingWorkedOn(): boolean {
    return !isEmbedded() || isHosted(this.environment.home, this.id);
  }

  /** A tree's journal, oldest first; with `number`, that node alone. */
  async nodes(number?: number): Promise<TreeNode[]> {
    const part = CLIENT_PARTS[this.spec.method];
    if (!part?.nodes) throw new InputError(`run ${this.id} has no tree: its method is ${this.spec.method}`);
    return part.nodes(this.environment.archive, this.id, number);
  }

  async *events(): AsyncGenerator<RunEvent> {
    for await (const record of this.follower.records.progress.after(0)) yield* record.events;
  }

  /** Starts or resumes the run, and follows it until it finishes or pauses. When embedded, this process does the work. */
  async resume({ budget, concurrency, ...options }: RunChanges & FollowOptions = {}): Promise<RunResult> {
    const changes = await this.admit({ budget, concurrency });
    const stored = await this.storedStatus();
    if (!isFinished(stored.status)) return this.drive({ type: 'resume', ...changes }, options);
    if (budget ?? concurrency) this.refuseFinished(stored);
    return this.present(stored);
  }

  /** Follows the run until it finishes or pauses. An embedded run that nobody is working on is taken up. */
  async watch(options: FollowOptions = {}): Promise<RunResult> {
    const stored = await this.storedStatus();
    if (stored.status !== 'running') return this.present(stored);
    if (!this.isBeingWorkedOn()) return this.drive({ type: 'update' }, options);
    if (!isEmbedded()) await this.start();
    const last = await this.follower.follow(
      options,
      (status) => status.status !== 'running' || !this.isBeingWorkedOn(),
    );
    return last.status === 'running' && !options.signal?.aborted ? this.watch(options) : this.present(last);
  }

  /** @internal Makes sure that a cluster has the run's workflow. One that is paused stays so. */
  start(): Promise<void> {
    return inSession(this.environment, this.spec, 'client', (session) => this.follower.revive(session));
  }

  /** @internal Resumes a run on a cluster, and doesn't follow it. */
  async release(changes: RunChanges): Promise<RunResult> {
    return this.command({ type: 'resume', ...(await this.admit(changes)) }, () => true);
  }

  /** @internal */
  async evaluation(): Promise<Evaluation> {
    if (this.spec.settings.evaluation === undefined)
      throw new InputError(`${this.id} is a run, and not an evaluation`);
    return evaluationOf(this.environment.archive, this.spec, await this.storedStatus());
  }

  /** @internal */
  async explanation(): Promise<Explanation> {
    if (!this.spec.settings.evaluation?.explains) throw new InputError(`${this.id} is not an explanation`);
    return explanationOf(this.environment.archive, this.spec, await this.storedStatus());
  }

  /** @internal */
  async bundle(): Promise<ExportBundle> {
    return bundleOf(this.environment, this.spec, await this.storedStatus());
  }

  /** Resolves once the calls in flight have ended. */
  pause(): Promise<RunResult> {
    return this.command({ type: 'pause', reason: 'paused by request' }, isPaused);
  }

  /** Ends the run without its sealed test. What it has committed stays in `dev`. */
  async cancel(): Promise<RunResult> {
    const stored = await this.storedStatus();
    return stored.status === 'cancelled'
      ? this.present(stored)
      : this.command({ type: 'cancel' }, () => false);
  }

  /** Removes a run that has ended, with its journal and its rows. What it has put in a ledger stays. */
  delete(): Promise<Garbage> {
    return deleteRun(this.environment, this.spec);
  }

  /** Changes the budget or the concurrency, whether the run is running or paused. */
  async update(changes: RunChanges): Promise<RunResult> {
    return this.command({ type: 'update', ...(await this.admit(changes)) }, () => true);
  }

  /** Each task that was rolled out, with all its rollouts. Test rows are left out until they are spent. */
  async tasks(): Promise<TaskRows> {
    return taskRowsWithRollouts(await openRunSource(this.environment, this.id));
  }

  /** What the result still gets wrong, by kind, and the rows whose expected answer may be wrong. */
  async failures(): Promise<Failures> {
    return failuresOf(await openRunSource(this.environment, this.id));
  }

  /** Makes the rows of its sealed test training rows for good, so that they can be read. */
  async spendTest(options: OrderOptions = {}): Promise<LedgerRecord> {
    return spendTest(await openRunSource(this.environment, this.id), options);
  }

  /** The run as one HTML page that needs no server. */
  async report(): Promise<string> {
    const { reportOf } = await import('../views/report.js');
    return reportOf(this.environment, this.id);
  }

  async export(options: ExportOptions): Promise<ExportReport> {
    return exportRun(this.environment, this.spec, await this.storedStatus(), options);
  }

  /** @internal */
  storedStatus(): Promise<StoredStatus> {
    return this.follower.status();
  }

  private async admit(given: RunChanges): Promise<RunChanges> {
    const changes = await checkChanges(this.spec, given);
    if (changes.budget)
      await this.environment.admit?.(this.spec, { ...(await this.storedStatus()).budget, ...changes.budget });
    return changes;
  }

  private present(stored: StoredStatus): Promise<RunResult> {
    return resultOf(this.environment.archive, this.spec, stored);
  }

  private refuseFinished({ status }: StoredStatus): void {
    if (isFinished(status))
      throw new InputError(
        `run ${this.id} has ended (${status}). A new run will start from where it got to.`,
      );
  }

  private async command(
    command: Command,
    hasTakenEffect: (status: StoredStatus) => boolean,
  ): Promise<RunResult> {
    this.refuseFinished(await this.storedStatus());
    // A process that is working on the run has the workers; otherwise ours wind it down without paying.
    const role = this.isBeingWorkedOn() ? 'client' : 'caretaker';
    return inSession(this.environment, this.spec, role, async (session) =>
      this.present(await this.follower.send(session, command, {}, hasTakenEffect)),
    );
  }

  private async drive(command: Command, options: FollowOptions): Promise<RunResult> {
    checkFunctions(this.spec);
    if (isEmbedded()) await checkKeys(this.spec);
    return inSession(this.environment, this.spec, 'host', async (session) => {
      let last = await this.follower.send(session, command, options, isPaused);
      if (last.status === 'running' && session.workers) {
        session.workers.drain();
        const patience = { signal: AbortSignal.timeout(INTERRUPT_GRACE_MS) };
        last = await this.follower.send(
          session,
          { type: 'pause', reason: 'interrupted' },
          patience,
          isPaused,
        );
      }
      if (isFinished(last.status)) returnFunctions(this.spec);
      return this.present(last);
    });
  }
}
