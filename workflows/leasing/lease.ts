import {
  ActivityFailure,
  CancellationScope,
  condition,
  isCancellation,
  setHandler,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { clamp } from 'es-toolkit/math';
import type { Ruling } from '../../activities/policies/ruling';
import type { CallKind, CostModel } from '../../core/budget/cost-model';
import { LeaseAccount, type AccountState, type Claim, type Waiting } from '../../core/budget/lease-account';
import type { Halt, Paid, Terms } from '../../core/budget/metering';
import type { Resources, Spend } from '../../core/budget/resources';
import { minus, most, NO_USAGE, plus, type Usage } from '../../core/budget/usage';
import { messageOf } from '../../core/errors';
import { runWorkflowId, type RunRef } from '../../core/names';
import type { ChildReport, RunGuidance } from '../../core/run/messages';
import type { Ended, StepTerms } from '../../core/search/search';
import { instructionSignal, runSignal, send } from '../messages';

export interface LeaseState {
  run: RunRef;
  account: AccountState;
  steps: number;
  pauseAfterMs: number;
  sliceMs: number;
}

export interface Step<T> extends StepTerms {
  run: (terms: Terms) => Promise<Paid<T>>;
  /** Asked when the step has failed for too long while others succeed. True abandons it; false pauses the run. */
  mayGiveUp?: () => boolean;
  /** Asked before a halted step is dispatched again. True returns its value as far as it goes. */
  isObsolete?: (partial: T, halt: 'yield' | 'short') => boolean;
  /** For a step that times out in the queue: resolves once a worker is there to take it. */
  awaitWorker?: () => Promise<unknown>;
}

/** What a child adds to its reports. */
interface NewsSource {
  hasUrgentNews?(): boolean;
  takeNews?(): Pick<ChildReport, 'findings' | 'news' | 'stopReason'>;
}

const REPORT_EVERY_MS = 700;
const STRANDED = Symbol('no worker took the step');
const PROBE_EVERY_MS = 3000;
const LONGEST_BACKOFF_MS = 30_000;

/** A child workflow's share of its run's budget and slots. Every paid step goes through `spend`. */
export class Lease {
  /** What has come with grants. It is kept here, since a signal may come before there is a search to hear it. */
  guidance?: RunGuidance;
  readonly relayed: Ended[] = [];
  private readonly account: LeaseAccount;
  private readonly scopes = new Set<CancellationScope>();
  private readonly reporting: Promise<void>;
  private reportedAt = 0;
  private isClosing = false;
  private completedSteps = 0;

  constructor(
    readonly state: LeaseState,
    private readonly source: NewsSource = {},
  ) {
    this.account = new LeaseAccount(state.account);
    setHandler(instructionSignal, ({ grant, guidance, relayed = [] }) => {
      if (!this.account.receive(grant)) return;
      this.guidance = guidance ?? this.guidance;
      this.relayed.push(...relayed);
      if (grant.directive === 'cancel') this.cancelSteps();
    });
    this.reporting = this.keepReporting();
    void this.keepAdmitting();
  }

  get ended(): boolean {
    return this.account.ended;
  }

  /** Neither paused nor ended. */
  get isRunning(): boolean {
    return this.state.account.directive === 'run' && this.state.account.trouble === undefined;
  }

  get costs(): CostModel {
    return this.state.account.costs;
  }

  get slots(): number {
    return this.state.account.granted.slots;
  }

  get resumes(): number {
    return this.state.account.resumes;
  }

  /** Keeps this many slots, and the budget, while no step uses them. */
  keep(slots: number): void {
    this.account.standingSlots = slots;
  }

  /**
   * Dispatches a step until it is done: again after it yields, runs short, meets an outage or is resumed.
   * If the lease ends first, the step's partial value is returned, or undefined if it never ran.
   */
  async spend<T>(step: Step<T>): Promise<T | undefined> {
    const payer = `${workflowInfo().workflowId}/${++this.state.steps}`;
    let spent: Usage = NO_USAGE;
    let value: T | undefined;
    let halt: Halt | undefined;
    let outage: { since: number; tries: number; completedSteps: number; resumes: number } | undefined;

    while (true) {
      const held = await this.acquire(claimFor(step, spent, halt));
      if (held === undefined) return value;
      if (step.isWanted?.() === false) {
        this.account.settle(held.claim, NO_USAGE);
        return value;
      }

      const paid = await this.dispatch(step, this.termsFor(payer, held.claim.kind, spent, held.reserved));
      if (paid === STRANDED) {
        this.account.settle(held.claim, NO_USAGE);
        await this.strand(step.awaitWorker);
        continue;
      }
      const before = spent;
      spent = most(spent, paid?.usage ?? spent);
      this.account.settle(
        held.claim,
        plus(minus(spent, before), { ...NO_USAGE, requests: paid?.failedRequests ?? 0 }),
        paid,
      );
      if (paid === undefined) return value;
      ({ value, halt } = paid);

      if (halt === undefined || paid.advanced) {
        this.completedSteps++;
        outage = undefined;
      }
      if (halt === undefined) return value;
      if (halt.kind === 'pause' || halt.kind === 'fail') this.account.raise(halt.kind, halt.reason);
      if ((halt.kind === 'yield' || halt.kind === 'short') && step.isObsolete?.(paid.value, halt.kind))
        return value;
      if (halt.kind !== 'outage') continue;

      if (outage?.resumes !== this.resumes) {
        outage = { since: Date.now(), tries: 0, completedSteps: this.completedSteps, resumes: this.resumes };
      }
      const left = outage.since + this.state.pauseAfterMs - Date.now();
      if (left > 0 && (halt.retryAfterMs ?? 0) <= this.state.pauseAfterMs) {
        const waitMs = Math.max(1, halt.retryAfterMs ?? 0, Math.min(left, backoff(outage.tries++)));
        await condition(() => this.ended, waitMs);
      } else if (this.completedSteps > outage.completedSteps && step.mayGiveUp?.()) {
        return value;
      } else {
        this.account.raise('pause', outageReason(halt, Date.now() - outage.since));
      }
    }
  }

  /** A child that waits for a slot has no step to time out, so it has to look for a worker by itself. */
  async watchForWorkers(probe: () => Promise<unknown>, awaitWorker: () => Promise<unknown>): Promise<void> {
    while (!(await condition(() => this.isClosing || this.ended, PROBE_EVERY_MS))) {
      if (this.state.account.directive !== 'run' || !this.account.isIdle || this.account.stranded > 0)
        continue;
      await probe().catch(() => this.strand(awaitWorker));
    }
  }

  /** Asks a user's policy. If the policy is faulty, the run fails and this returns undefined. */
  async consult<T>(ask: () => Promise<Ruling<T>>): Promise<T | undefined> {
    const ruling = await ask();
    if ('value' in ruling) return ruling.value;
    this.account.raise('fail', ruling.failure);
    await condition(() => this.ended);
    return undefined;
  }

  /** With no step in flight. Without `closing` the workflow continues as new, and later signals are in `state` or follow it. */
  async close(closing?: ChildReport['closing']): Promise<void> {
    this.isClosing = true;
    await this.reporting;
    await this.report(closing);
  }

  /** The run is told at once what it waits for, and otherwise now and then. */
  private async keepReporting(): Promise<void> {
    const { account, source, state } = this;
    const isDue = (): boolean =>
      account.hasUrgentNews() ||
      source.hasUrgentNews?.() === true ||
      (state.account.usage !== state.account.lastReport?.usage &&
        Date.now() - this.reportedAt >= REPORT_EVERY_MS);
    while (true) {
      await condition(() => this.isClosing || (!account.canAdmit() && isDue()));
      if (this.isClosing) return;
      await this.report();
    }
  }

  private async report(closing?: ChildReport['closing']): Promise<void> {
    this.reportedAt = Date.now();
    const child = workflowInfo().workflowId;
    const report = { child, lease: this.account.takeReport(), closing, ...this.source.takeNews?.() };
    if (await send(runWorkflowId(this.state.run), runSignal, { report })) return;
    // The run's workflow was terminated, so nobody is left to pay.
    this.state.account.directive = 'cancel';
    this.cancelSteps();
  }

  private acquire(claim: Claim): Promise<{ claim: Claim; reserved: Resources } | undefined> {
    return new Promise((resolve) => {
      const waiting: Waiting = {
        ...claim,
        answer: (reserved) => resolve(reserved && { claim: waiting, reserved }),
      };
      this.account.request(waiting);
    });
  }

  private termsFor(payer: string, kind: CallKind, spent: Usage, reserved: Resources): Terms {
    const { calls, tokens, usd } = spent;
    return {
      payer,
      allowance: plus<Spend>({ calls, tokens, usd }, reserved),
      metered: this.state.account.metered,
      hookReserves: { rollout: this.costs.rollout?.peak, proposal: this.costs.proposal?.peak },
      kind,
      sliceMs: this.state.sliceMs,
    };
  }

  private async dispatch<T>(step: Step<T>, terms: Terms): Promise<Paid<T> | typeof STRANDED | undefined> {
    const scope = new CancellationScope();
    this.scopes.add(scope);
    try {
      return await scope.run(() => step.run(terms));
    } catch (error) {
      if (step.awaitWorker && error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)
        return STRANDED;
      if (!isCancellation(error) && !scope.consideredCancelled) this.account.raise('fail', messageOf(error));
      return undefined;
    } finally {
      this.scopes.delete(scope);
    }
  }

  private async strand(awaitWorker: Step<unknown>['awaitWorker']): Promise<void> {
    this.account.stranded++;
    await Promise.race([awaitWorker?.(), condition(() => this.ended)]);
    this.account.stranded--;
  }

  private cancelSteps(): void {
    for (const scope of this.scopes) scope.cancel();
  }

  /** Conditions are looked at once all code has run, so a step's follower gets to ask for its slot first. */
  private async keepAdmitting(): Promise<void> {
    while (true) {
      await condition(() => this.account.canAdmit());
      this.account.admit();
    }
  }
}

/** A step that has begun goes ahead of new ones, so that what it has paid for isn't stranded when the budget ends. */
function claimFor(
  { kind, calls, fewestCalls, isFree, rank = 0 }: Omit<Step<never>, 'run' | 'isObsolete'>,
  spent: Usage,
  halt: Halt | undefined,
): Claim {
  if (isFree) return { kind, calls, rank, needs: { calls: 0, tokens: 0, usd: 0 } };
  if (halt === undefined) return { kind, calls, fewestCalls, rank };
  const rest = { kind, calls: Math.max(calls - spent.calls, Math.ceil(calls / 2)), rank: rank - 1 };
  if (halt.kind !== 'short') return rest;
  return { ...rest, ...(halt.of !== kind && { kind: halt.of, calls: 1 }), needs: halt.needs, spent };
}

function backoff(tries: number): number {
  return clamp(500 * 2 ** tries, 0, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 2);
}

function outageReason(
  { reason, retryAfterMs = 0 }: Extract<Halt, { kind: 'outage' }>,
  failingMs: number,
): string {
  return retryAfterMs > failingMs
    ? `${reason} (it asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s)`
    : `${reason} (failing for ${Math.round(failingMs / 1000)} s)`;
}
