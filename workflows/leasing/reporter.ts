import { condition, workflowInfo } from '@temporalio/workflow';
import type { LeaseAccount } from '../../core/budget/lease-account';
import { runWorkflowId, type RunRef } from '../../core/names';
import type { ChildReport, RunGuidance } from '../../core/run/messages';
import { runSignal, send } from '../messages';

/** What a child adds to its reports. */
export interface NewsSource {
  /** News may wait a moment for more. */
  hasNews?(): boolean;
  hasUrgentNews?(): boolean;
  takeNews(): Pick<ChildReport, 'findings' | 'news' | 'stopReason'>;
  onGuidance?(guidance: RunGuidance): void;
}

const REPORT_EVERY_MS = 700;

/** Tells a run what its child has spent and found: at once if the run waits for it, and otherwise now and then. */
export class Reporter {
  private readonly reporting: Promise<void>;
  private reportedAt = 0;
  private unreported = false;
  private closing = false;

  constructor(
    private readonly run: RunRef,
    private readonly account: LeaseAccount,
    private readonly source: NewsSource,
    /** The run's workflow was terminated. */
    private readonly onRunGone: () => void,
  ) {
    this.reporting = this.keepReporting();
  }

  get isClosing(): boolean {
    return this.closing;
  }

  noteSpending(): void {
    this.unreported = true;
  }

  /** No more reports are sent unasked. */
  async stop(): Promise<void> {
    this.closing = true;
    await this.reporting;
  }

  async report(closing?: ChildReport['closing']): Promise<void> {
    this.unreported = false;
    this.reportedAt = Date.now();
    const report = { child: workflowInfo().workflowId, lease: this.account.takeReport(), closing };
    const message = { report: { ...report, ...this.source.takeNews() } };
    if (!(await send(runWorkflowId(this.run), runSignal, message))) this.onRunGone();
  }

  private async keepReporting(): Promise<void> {
    const isDue = (): boolean =>
      this.account.hasUrgentNews() ||
      this.source.hasUrgentNews?.() === true ||
      (this.source.hasNews?.() === true && !this.willSoonHaveMore()) ||
      (this.unreported && Date.now() - this.reportedAt >= REPORT_EVERY_MS);
    while (true) {
      await condition(() => this.closing || (!this.account.canAdmit() && isDue()));
      // Code that woke at the same moment may be about to use the slot that would be handed back.
      await nextPass();
      if (this.closing) return;
      if (!this.account.canAdmit() && isDue()) await this.report();
    }
  }

  /** While quick steps are ending all the time, their news travels together. */
  private willSoonHaveMore(): boolean {
    const isQuick = (this.account.state.costs.rollout?.mean?.ms ?? Infinity) < REPORT_EVERY_MS;
    return isQuick && !this.account.isIdle && Date.now() - this.reportedAt < REPORT_EVERY_MS;
  }
}

/** Resolves when conditions are next looked at, within the same workflow task. */
function nextPass(): Promise<void> {
  let asked = 0;
  return condition(() => ++asked > 1);
}
