// An experiment under way: it begins steps on a `Search`, takes their logs in, and keeps the credit up to date.
import { sum } from 'es-toolkit/math';
import type { Outcome, Settlement } from '../../core/merge/card';
import { seededRandom, type Random } from '../../core/random';
import {
  callsIn,
  hasRollouts,
  type Ended,
  type ProposalStep,
  type RolloutLog,
  type RolloutStep,
  type Search,
  type Variant,
} from '../../core/search/search';
import { effectOf } from '../../core/statistics/effect';
import { rewardCluster } from './bandit';
import { creditEdits, type Credit } from './credit';
import { forgetOld, recordProbes, recordRollouts, type Experiment, type Factor } from './experiment';
import { weighHeld } from './held';
import { scaleOf, type Scale } from './scale';
import type { Tuning } from './tuning';

/** A fit costs as much as all the rollouts in it, so there are about this many in a window. */
const FITS_IN_WINDOW = 48;
/** A fit can't change what is in flight, so a wide run gains little from more than this many while those steps last. */
const FITS_IN_WAVE = 4;
/** More than a run settles between two of its progress records. */
const OUTCOMES_REMEMBERED = 256;

type OpenStep = Experiment['open'][number];

export class Study {
  credit: Credit;
  /** Not yet reported. */
  readonly settlements: Settlement[] = [];
  /** How often it has taken news in. */
  heard = 0;
  private creditedAt: number;
  /** A wide run looks at its open steps many times for each one that begins or ends. */
  private listed?: { of: Experiment['open']; steps: OpenStep[]; calls: number };

  constructor(
    readonly search: Search<Experiment>,
    readonly experiment: Experiment,
    readonly tuning: Tuning,
  ) {
    this.credit = creditEdits(experiment, search.settings.probation, tuning);
    this.creditedAt = experiment.counts.rollouts;
    weighHeld(experiment, this.hold);
  }

  get hold(): Record<string, number> {
    return this.search.settings.objectives?.hold ?? {};
  }

  get scale(): Scale {
    const { search, experiment } = this;
    return scaleOf(
      { ...search.budget(), left: this.callsLeft },
      search.sizes,
      experiment.counts.rollouts,
      this.tuning,
    );
  }

  get open(): readonly OpenStep[] {
    return this.listOpen().steps;
  }

  get callsInFlight(): number {
    return this.listOpen().calls;
  }

  /** In a safe run, it is worth more to find a failure than to measure a trusted edit: each task gets a turn before its fix, and one after. */
  get isSurveying(): boolean {
    const { train, validation } = this.experiment.counts;
    return this.credit.isSafe && train + validation < 2 * this.scale.tasks;
  }

  /** What is neither spent nor planned. */
  get callsLeft(): number {
    return this.search.budget().left - this.callsInFlight;
  }

  /** For the next step. It depends on nothing but the seed and the step's number. */
  random(): Random {
    return seededRandom(this.search.settings.seed, 'step', this.experiment.counts.steps);
  }

  rollOut(variants: Variant[], cluster?: number): number {
    const { counts, head, open, factors } = this.experiment;
    const switched = new Set(variants.flatMap(({ edits }) => edits));
    const cards = Object.fromEntries(
      factors
        .filter(({ id }) => switched.has(id))
        .map(({ id, card, standing }) => [id, standing === 'kept' ? card.undo : card.id]),
    );
    const step: RolloutStep = { number: ++counts.steps, head, cards, variants };
    counts.planned += callsIn(step);
    open[step.number] = { calls: callsIn(step), cluster };
    this.listed = undefined;
    this.search.rollOut(step);
    return step.number;
  }

  propose(request: Omit<ProposalStep, 'number' | 'head'>): number {
    const { counts, head, open, yields } = this.experiment;
    const step = { ...request, number: ++counts.steps, head };
    (yields[step.kind] ??= { asked: 0, kept: 0 }).asked++;
    counts.askedAt = counts.planned;
    open[step.number] = { calls: 1, asks: step.kind, task: step.failures[0]?.task };
    this.listed = undefined;
    this.search.propose(step);
    return step.number;
  }

  /** Takes in the rollouts of a step. Cards are the caller's to admit. */
  take(ended: Ended): void {
    const { experiment, search } = this;
    const { counts, open } = experiment;
    const { cluster } = open[ended.step.number] ?? {};
    Reflect.deleteProperty(open, ended.step.number);
    this.listed = undefined;
    counts.steps = Math.max(counts.steps, ended.step.number);
    if (!hasRollouts(ended)) return;

    const { solvedAt } = search.settings;
    recordRollouts(experiment, ended.step, ended.log, { train: search.sizes.train, solvedAt });
    recordProbes(experiment, ended.step.number, ended.log);
    if (this.credit.isQuiet) {
      // One of the edits under study fixes these already.
      const passed = resultsIn(ended.log).flatMap(({ task, score }) => (score >= solvedAt ? task : []));
      experiment.failures = experiment.failures.filter(({ task }) => !passed.includes(task));
    }
    const failed = resultsIn(ended.log).some(
      ({ task, score }) => task < search.sizes.train && score < solvedAt,
    );
    if (cluster !== undefined) rewardCluster(experiment.arms, cluster, Number(failed));
    for (const factor of experiment.factors.filter(({ id }) => ended.log.stale.includes(id))) {
      if (factor.standing === 'live')
        this.drop(factor, 'conflict', 'the text that it changes has changed since');
      if (factor.standing === 'kept') factor.standing = 'fixed';
    }
  }

  /** True if there was a new fit. Unless it is `urgent`, that waits for enough new rollouts. */
  refit(urgent: boolean): boolean {
    const { experiment } = this;
    const { horizon, window } = this.scale;
    const { rollouts } = experiment.counts;
    // While a safe run surveys, each new probe calls for a decision, and fits are still cheap.
    const fits = this.isSurveying ? 4 * FITS_IN_WINDOW : FITS_IN_WINDOW;
    const spacing = Math.max(horizon / fits, this.isSurveying ? 0 : this.callsInFlight / FITS_IN_WAVE);
    if (!urgent && rollouts - this.creditedAt < Math.max(1, Math.min(rollouts / 6, spacing))) return false;
    forgetOld(experiment, window);
    this.credit = creditEdits(experiment, this.search.settings.probation, this.tuning);
    this.creditedAt = rollouts;
    weighHeld(experiment, this.hold);
    for (const factor of experiment.factors)
      if (!experiment.open[factor.probing ?? -1]) delete factor.probing;
    return true;
  }

  get hasNewRollouts(): boolean {
    return this.experiment.counts.rollouts > this.creditedAt;
  }

  drop(factor: Factor, outcome: Outcome, reason: string): void {
    Object.assign(factor, {
      standing: 'dropped',
      mayReturn: ['screened-out', 'unsure', 'conflict'].includes(outcome),
    });
    this.settle({
      card: factor.card.id,
      outcome,
      reason,
      effect: factor.measured && effectOf(factor.measured),
    });
  }

  settle(settlement: Settlement): void {
    this.settlements.push(settlement);
    this.remember(settlement);
  }

  remember(settlement: Settlement): void {
    const { experiment } = this;
    experiment.settled = [...experiment.settled, settlement].slice(-OUTCOMES_REMEMBERED);
  }

  private listOpen(): { steps: OpenStep[]; calls: number } {
    const { open } = this.experiment;
    if (this.listed?.of !== open) {
      const steps = Object.values(open);
      this.listed = { of: open, steps, calls: sum(steps.map(({ calls }) => calls)) };
    }
    return this.listed;
  }
}

export function resultsIn({ variants }: RolloutLog): RolloutLog['variants'][number]['results'] {
  return variants.flatMap(({ results }) => results);
}
