import { condition } from '@temporalio/workflow';
import { sumBy } from 'es-toolkit/math';
import type { RolloutActivities } from '../../activities';
import { callsPerBatch } from '../../core/budget/cost-model';
import type { Paid } from '../../core/budget/metering';
import { plus } from '../../core/budget/usage';
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Card } from '../../core/merge/card';
import type { Ask, PaidSteps } from '../../core/method/extensions';
import type { StopReason } from '../../core/run/events';
import { noFindings, type Findings, type RunGuidance } from '../../core/run/messages';
import { sampleTasks, type SamplingRequest } from '../../core/search/sampling';
import {
  callsIn,
  hasRollouts,
  isRolloutStep,
  type Budget,
  type Checkpoint,
  type Ended,
  type News,
  type Progress,
  type ProposalStep,
  type RolloutStep,
  type Search,
  type Step,
  type StepTerms,
} from '../../core/search/search';
import { workflowSteps } from '../../methods/registry/workflow-steps';
import {
  askFor,
  control,
  EXPLORATION_PRIORITY,
  rolloutActivities,
  TRIAL_PRIORITY,
} from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { isHandoverDue } from '../history';
import type { Lease, Step as LeasedStep } from '../leasing/lease';

export interface SearchTerms {
  lease: Lease;
  activities: () => RolloutActivities;
  guidance: RunGuidance;
  clusters?: number[];
  /** Set for an experiment within a trial, which neither hands over nor logs its steps. */
  series?: string;
  awaitWorker?: () => Promise<unknown>;
  continueFrom?: (state: unknown) => Promise<never>;
}

const STEPS_READ_AT_ONCE = 64;

/** `Search` on Temporal: each step is an activity that spends from the workflow's lease. */
export class DurableSearch<State> implements Search<State> {
  readonly runId: string;
  readonly settings: ChildInput['settings'];
  readonly sizes: ChildInput['sizes'];
  readonly clusters?: number[];
  findings: Findings = noFindings();
  readonly news: unknown[] = [];
  stopReason?: StopReason;
  lastCheckpoint?: { number: number; value: Checkpoint<State> };
  running = 0;
  private seen: RunGuidance;
  /** Steps that have ended since the last call of `next`. */
  readonly unheard: Ended[] = [];
  private heard = 0;
  private cardsSent = 0;
  /** The run leaves these in the allowance until the workflows that made them have closed. */
  private relayedCalls = 0;
  private calls = { asked: 0, ended: 0 };
  /** A slot whose step kept failing while others succeeded is retired, until the run is next resumed. */
  private retired = { slots: 0, resumes: 0 };

  constructor(
    private readonly input: ChildInput,
    private readonly terms: SearchTerms,
  ) {
    ({ settings: this.settings, sizes: this.sizes } = input);
    this.runId = input.scope.run.id;
    this.clusters = terms.clusters;
    this.seen = terms.guidance;
  }

  /** The latest from the run. The search sees it from its next call of `next`. */
  get latest(): RunGuidance {
    return this.terms.lease.guidance ?? this.terms.guidance;
  }

  get guidance(): RunGuidance {
    return this.cardsSent > this.seen.cardsReceived ? { ...this.seen, isMerging: true } : this.seen;
  }

  get isOver(): Search<State>['isOver'] {
    if (this.terms.lease.ended) return 'ended';
    if (this.terms.series !== undefined || this.calls.ended === 0) return false;
    const spent = this.terms.lease.state.account.usage.calls;
    return isHandoverDue(this.seen.slots, this.seen.allowance - spent < spent / 4) && 'handover';
  }

  budget(): Budget {
    const { lease } = this.terms;
    const slots = Math.max(
      1,
      this.seen.slots - (this.retired.resumes === lease.resumes ? this.retired.slots : 0),
    );
    const left =
      this.seen.allowance - lease.state.account.usage.calls - (this.seen.isAlone ? 0 : this.relayedCalls);
    return { slots, calls: this.seen.calls, left, batch: callsPerBatch(lease.costs, slots) };
  }

  rollOut(step: RolloutStep): void {
    void this.perform(step, false).then((ended) => this.unheard.push(ended));
  }

  propose(step: ProposalStep): void {
    void this.perform(step, false).then((ended) => this.unheard.push(ended));
  }

  /** Reads steps of an earlier workflow from the journal. No new call is begun for them. */
  async replay(after: Omit<Checkpoint, 'state'>): Promise<Ended[]> {
    const { run } = this.input.scope;
    const numbers = await control.listSteps({ run, ...after });
    const ended: Ended[] = [];
    while (numbers.length > 0) {
      const steps = await control.readSteps({ run, numbers: numbers.splice(0, STEPS_READ_AT_ONCE) });
      ended.push(...(await Promise.all(steps.map((step) => this.perform(step, true)))));
    }
    return ended;
  }

  /**
   * The steps that a checkpoint had in flight end here too, as their workflow relays them. Without their proposals and
   * probes, a wide search would have nothing to do until the slowest of them had ended.
   */
  async inherit(numbers: number[]): Promise<void> {
    const { lease } = this.terms;
    const awaited = new Set(numbers);
    const isAlone = (): boolean => this.latest.isAlone || lease.ended;
    do {
      await condition(() => awaited.size === 0 || lease.relayed.length > 0 || isAlone());
      for (const ended of lease.relayed.splice(0).filter(({ step }) => awaited.delete(step.number))) {
        this.relayedCalls += hasRollouts(ended)
          ? sumBy(ended.log.variants, ({ results }) => results.length)
          : 1;
        this.unheard.push(ended);
      }
    } while (awaited.size > 0 && !isAlone());
    if (awaited.size === 0) return;

    const open = [...awaited];
    const replayed = await this.replay({ open, lastStep: Number.MAX_SAFE_INTEGER });
    const unbegun = open.filter((number) => !replayed.some(({ step }) => step.number === number));
    const { head } = this.seen;
    this.unheard.push(
      ...replayed,
      ...unbegun.map((number) => ({
        step: { number, head, cards: {}, variants: [] },
        log: { variants: [], stale: [] },
      })),
    );
  }

  async sample(request: SamplingRequest): Promise<number[]> {
    const { lease, activities } = this.terms;
    const policy = this.settings.policies.sampling;
    if (policy !== 'module') return sampleTasks(policy, request);
    return (await lease.consult(() => activities().chooseTasks({ ...this.input.scope, request }))) ?? [];
  }

  commit(cards: Card[]): void {
    this.cardsSent += cards.length;
    this.findings.cards.push(...cards);
  }

  report({ settlements, ...standing }: Progress): void {
    // A trial is about to want the slots of a search that has come to an end.
    const goesOn = !standing.isPromising || this.seen.missedTarget;
    if (this.terms.series === undefined)
      this.terms.lease.keep(goesOn && !standing.concluded && !this.isOver ? this.budget().slots : 0);
    this.findings.settlements.push(...settlements);
    this.findings.standing = {
      ...standing,
      version: this.seen.version,
      heard: this.heard,
      head: this.seen.head,
    };
  }

  checkpoint(checkpoint: Checkpoint<State>): Promise<void> {
    const number = (this.lastCheckpoint?.number ?? 0) + 1;
    this.lastCheckpoint = { number, value: checkpoint };
    return control.saveCheckpoint({ run: this.input.scope.run, number, checkpoint });
  }

  async next(): Promise<News> {
    const wasOver = this.isOver;
    if (this.calls.asked++ > 0 || this.terms.series !== undefined)
      await condition(
        () =>
          this.unheard.length > 0 ||
          this.latest !== this.seen ||
          this.isOver !== wasOver ||
          wasOver === 'ended',
      );
    this.seen = this.latest;
    const settlements = this.seen.answers.filter(({ number }) => number > this.heard);
    this.heard = settlements.at(-1)?.number ?? this.heard;
    this.calls.ended += this.unheard.length;
    return { ended: this.unheard.splice(0), settlements };
  }

  async spend<Name extends keyof PaidSteps>(
    name: Name,
    input: () => Parameters<PaidSteps[Name]>[0],
    { isAwaited, ...terms }: StepTerms & { isAwaited?: boolean },
  ): Promise<ReturnType<PaidSteps[Name]> | undefined> {
    const { lease } = this.terms;
    const activities = rolloutActivities(this.input, isAwaited ? TRIAL_PRIORITY : EXPLORATION_PRIORITY);
    type Perform = (input: object) => Promise<Paid<ReturnType<PaidSteps[Name]>>>;
    const perform =
      own(
        workflowSteps(this.input, () => lease.isRunning),
        name,
      ) ?? activities[name as keyof RolloutActivities];
    let given: object | undefined;
    const output = await lease.spend({
      ...terms,
      // One that has begun is paid for, so it goes on.
      isWanted: () => given !== undefined || terms.isWanted?.() !== false,
      run: (paying) =>
        (perform as unknown as Perform)({ ...this.input.scope, terms: paying, ...(given ??= input()) }),
    });
    this.calls.ended++;
    return output;
  }

  readonly ask: Ask = (name, input) => askFor(this.input.scope.run)(name, input);

  until(isMet: () => boolean): Promise<void> {
    return condition(() => {
      this.seen = this.latest;
      return isMet();
    });
  }

  tell(news: unknown): void {
    this.news.push(news);
  }

  stop(reason: StopReason | undefined): void {
    this.stopReason ??= reason;
  }

  continueFrom(state: State): Promise<never> {
    return required(this.terms.continueFrom, 'workflow to continue')(state);
  }

  private async perform(step: Step, isReplay: boolean): Promise<Ended> {
    const { lease, activities, awaitWorker, series } = this.terms;
    const terms: Omit<LeasedStep<unknown>, 'run' | 'kind'> = isReplay
      ? { calls: 0, isFree: true, isObsolete: (_, halt) => halt === 'short' }
      : {
          calls: callsIn(step),
          rank: 1,
          awaitWorker,
          mayGiveUp: series === undefined ? () => this.retireSlot() : undefined,
        };
    const input = { ...this.input.scope, series };
    this.running++;
    try {
      if (!isRolloutStep(step)) {
        const log = await lease.spend({
          ...terms,
          kind: 'proposal',
          run: (paying) => activities().propose({ ...input, terms: paying, step }),
        });
        return { step, log: log ?? { cards: [], refused: [] } };
      }
      const log = await lease.spend({
        ...terms,
        kind: 'rollout',
        run: (paying) => activities().rollOutVariants({ ...input, terms: paying, step }),
      });
      if (log && !isReplay) {
        this.findings.agentErrors.push(...log.agentErrors);
        this.findings.durations = plus(this.findings.durations, log.durations);
      }
      return { step, log: { variants: log?.variants ?? [], stale: log?.stale ?? [] } };
    } finally {
      this.running--;
    }
  }

  private retireSlot(): boolean {
    const { slots } = this.budget();
    if (slots === 1) return false;
    this.retired = { slots: this.seen.slots - slots + 1, resumes: this.terms.lease.resumes };
    this.findings.retiredSlots++;
    return true;
  }
}
