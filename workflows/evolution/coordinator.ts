import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  setHandler,
  sleep,
} from '@temporalio/workflow';
import { clamp } from 'es-toolkit/math';
import type { Mail } from '../../activities/runs/deliver';
import { mustNotBeLost } from '../../core/merge/messages';
import type { Steering } from '../../core/method/method';
import { closeChild, searcherOf } from '../../core/run/children';
import { absorb } from '../../core/run/inbox';
import { followFleet, grantLeases, stopSpentTrials } from '../../core/run/leasing';
import type { RunMessage } from '../../core/run/messages';
import { tellMerge, type Child, type Phase, type RunState } from '../../core/run/state';
import { isResting, statusOf } from '../../core/run/status';
import { setPace } from '../../core/run/steering';
import { parkIdleTickets } from '../../core/run/tickets';
import { fail } from '../../core/run/transitions';
import { steeringOf } from '../../methods/registry';
import { control } from '../activity-proxies';
import { historyIsLong } from '../history';
import { commandUpdate, runSignal, statusQuery } from '../messages';
import { startChildOf } from './start-child';

/** What a run takes across continue-as-new. */
export interface Carried {
  state: RunState;
  inbox: RunMessage[];
}

interface PhasePlan {
  /** Runs once, on entering the phase. */
  begin?: () => void | Promise<void>;
  /** Runs whenever something has happened. */
  steer?: () => void;
  until: () => boolean;
}

const PHASES: Phase[] = [
  'new',
  'joining',
  'checking',
  'searching',
  'stopping',
  'looking',
  'testing',
  'recording',
  'rechecking',
  'concluding',
  'leaving',
];
/** A merge workflow that was terminated is started again by the next message, so one is sent now and then. */
const MERGE_KEEPALIVE_MS = 20_000;
/** A run with nothing to report still writes a record this often, and learns the fleet's size by it. */
const QUIET_RECORD_MS = 10_000;

/** Carries a run's messages, clock and progress records, so that `evolution` only has to name its phases. */
export class Coordinator {
  readonly steering: Steering;
  private timerRunning = false;
  private ticked = false;
  private clockedAt = Date.now();
  private published = '';
  private publishedHeadline = '';
  /** Children that a signal didn't reach. */
  private unreachable: string[] = [];
  /** How many commands have come, have been obeyed, and show in the store. */
  private readonly commands = { received: 0, obeyed: 0, stored: 0 };

  constructor(
    readonly state: RunState,
    private readonly inbox: RunMessage[],
  ) {
    this.steering = steeringOf(state);
    setHandler(runSignal, (message) => void inbox.push(message));
    setHandler(statusQuery, () => statusOf(state, this.steering, false));
    setHandler(commandUpdate, async (command) => {
      const number = ++this.commands.received;
      inbox.push({ command });
      await CancellationScope.nonCancellable(() => condition(() => this.commands.stored >= number));
      return state.progressRecords;
    });
    CancellationScope.current().cancelRequested.catch(() => inbox.push({ command: { type: 'cancel' } }));
  }

  /** After continue-as-new, phases that are over return at once, and the current one goes on. */
  async phase(name: Phase, { begin, steer, until }: PhasePlan): Promise<void> {
    const { state } = this;
    if (PHASES.indexOf(name) < PHASES.indexOf(state.phase)) return;
    if (name !== state.phase) {
      state.phase = name;
      await begin?.();
    }
    while (true) {
      this.readClock();
      this.readInbox();
      await this.sendMessages();
      // Steering sees leases as they now stand, and what it decides goes out at once.
      stopSpentTrials(state);
      if (!until()) steer?.();
      await this.sendMessages();
      if (until()) return;

      await this.publish(false);
      if (historyIsLong() && this.unreachable.length === 0 && allHandlersFinished()) {
        await continueAsNew<(carried: Carried) => Promise<void>>({ state, inbox: this.inbox });
      }
      this.startTimer();
      await condition(() => this.inbox.length > 0 || this.ticked || this.unreachable.length > 0);
    }
  }

  /** Stores the status and new events: at once if the run's standing changed, and otherwise once a tick. */
  async publish(finished: boolean): Promise<void> {
    const { state, ticked } = this;
    this.ticked = false;
    const status = statusOf(state, this.steering, finished);
    const { obeyed } = this.commands;
    const headline = JSON.stringify([status.status, status.phase, obeyed, status.approvals]);
    // A run that rests has no ticks, yet the gate moves on.
    if (!ticked && status.status !== 'paused' && headline === this.publishedHeadline) return;
    const content = JSON.stringify({ ...status, activeMs: Math.floor(status.activeMs / QUIET_RECORD_MS) });
    if (content === this.published && state.events.length === 0 && obeyed === this.commands.stored) return;

    this.published = content;
    this.publishedHeadline = headline;
    const record = { at: new Date().toISOString(), status, events: state.events.splice(0) };
    const isMilestone = status.status !== 'running' && status.status !== state.announced;
    state.announced = status.status;
    const progress = {
      run: state.run,
      library: state.settings.library,
      number: ++state.progressRecords,
      record,
      isMilestone,
    };
    followFleet(state, await control.recordProgress(progress));
    this.commands.stored = finished ? Infinity : obeyed;
  }

  private tickMs(): number {
    return clamp(this.state.activeMs / 100, 500, 5000);
  }

  private startTimer(): void {
    if (this.timerRunning || isResting(this.state)) return;
    this.timerRunning = true;
    void sleep(this.tickMs()).then(() => {
      this.timerRunning = false;
      this.ticked = true;
    });
  }

  private readClock(): void {
    const now = Date.now();
    // A gap much longer than a tick is time in which no worker ran. Neither that nor a wait to join is charged to the budget.
    if (isResting(this.state)) this.state.rested = true;
    else if (this.state.merge.behind === undefined)
      this.state.activeMs += Math.min(now - this.clockedAt, 2 * this.tickMs() + 1000);
    this.clockedAt = now;
  }

  private readInbox(): void {
    const { state } = this;
    for (const message of this.inbox.splice(0)) absorb(state, this.steering, message);
    this.commands.obeyed = this.commands.received;
    // A child's last report arrives before it closes, so one that is gone without it was terminated.
    const gone = this.unreachable.splice(0);
    for (const child of state.children.filter(({ id }) => gone.includes(id))) {
      closeChild(state, child);
      fail(state, `the workflow ${child.id} was terminated`);
    }
    if (state.phase === 'searching') setPace(state);
    if (state.activeMs - state.merge.sentAt > MERGE_KEEPALIVE_MS)
      tellMerge(state, { type: 'pace', pace: state.merge.pace });
  }

  private async sendMessages(): Promise<void> {
    const { state } = this;
    parkIdleTickets(state);
    const grants = grantLeases(state);
    const starts = grants
      .filter(({ grant }) => grant.number === 1)
      .map(({ child, grant }) => startChildOf(state, child, grant));
    const instructions = grants
      .filter(({ grant }) => grant.number > 1)
      .map(({ child, grant }) => ({
        child: child.id,
        instruction: {
          grant,
          guidance: takeGuidance(child),
          relayed: child === searcherOf(state) ? state.search.relayed?.splice(0) : undefined,
        },
      }));
    const merge = this.takeEnvelope();
    const [gone] = await Promise.all([
      instructions.length > 0 || merge ? control.deliver({ instructions, merge }) : [],
      ...starts,
    ]);
    this.unreachable.push(...gone);
  }

  private takeEnvelope(): Mail['merge'] {
    const { merge, run, settings, activeMs, prior } = this.state;
    if (merge.outbox.length === 0) return undefined;
    // A run that is started again must not be taken for a repeat of its former self.
    merge.sent = Math.max(merge.sent, (prior?.progress ?? 0) * 1e6) + 1;
    merge.sentAt = activeMs;
    merge.owed.push(
      ...merge.outbox.filter(mustNotBeLost).map((request) => ({ sequence: merge.sent, request })),
    );
    return {
      library: { tenant: run.tenant, name: settings.library },
      envelope: { run: run.id, sequence: merge.sent, requests: merge.outbox.splice(0) },
    };
  }
}

/** Guidance is long, so it is sent only when it has changed. */
function takeGuidance(child: Child): Child['guidance'] {
  const changed = child.guidanceChanged;
  child.guidanceChanged = false;
  return changed ? child.guidance : undefined;
}
