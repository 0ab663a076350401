// All that descent knows. It is plain data, and holds only hashes and numbers, so that it can be checkpointed.
import { chunk } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import { ageOf, type Head } from '../../core/artifacts/artifact';
import type { Card, EditKind, Settlement } from '../../core/merge/card';
import type { RolloutLog, RolloutStep, TaskResult } from '../../core/search/search';
import type { Estimate } from '../../core/statistics/effect';
import type { Arms } from './bandit';
import type { Belief } from './beliefs';
import type { TaskEffect, Variances } from './regression';

/**
 * `live` edits are being measured, and `queued` ones wait for the L1 gate. `kept` ones are in the head and are still
 * left out now and then, unlike `fixed` ones. `landing` and `leaving` ones are with the merge workflow.
 */
export type Standing = 'live' | 'queued' | 'landing' | 'kept' | 'fixed' | 'leaving' | 'dropped';

/** An edit under study. */
export interface Factor extends Belief {
  id: string;
  card: Card;
  standing: Standing;
  /** How many rollouts the experiment had when it came, and the age of the head then. */
  since: number;
  bornAt: number;
  /** The ages of the first head that had it, and of the first that no longer did. */
  landedAt?: number;
  leftAt?: number;
  measured?: Estimate;
  onOwnTask?: TaskEffect;
  /** On each held measure, as a gain. `fitted` is the same in the regression's own unit. */
  onHeld?: Record<string, Estimate & { fitted: number }>;
  /** Why it is being taken back, if not for earning nothing. */
  fault?: string;
  /** The pairs that have probed it on its own task, and the step that is probing it. */
  probes: number;
  probing?: number;
  /** What its latest probe gained on that task. */
  probed?: number;
  /** How often another task has prompted the same edit. */
  repeats: number;
  /** Only the experiment turned it down, so it may be proposed again. */
  mayReturn?: boolean;
}

/** One variant's scores: the head of that age, with these factors switched. */
export interface Sample {
  age: number;
  switched: string[];
  tasks: number[];
  scores: number[];
  held?: Record<string, (number | null)[]>;
}

export interface Experiment {
  head: Head;
  factors: Factor[];
  /** The latest, as many as the regression takes. */
  samples: Sample[];
  /** The ages of heads that others made, and the head before the latest of them. */
  foreign: { ages: number[]; before?: Head };
  level: number;
  /** By the age of an earlier head: how far its scores are from what the level and the edits' effects predict. */
  drifts?: Record<number, number>;
  /** The score that all probes together have gained on their own tasks, and lost. */
  flips: { up: number; down: number };
  /** Some task has scored lower with more edits. */
  hasLost?: boolean;
  variances?: Variances;
  /** The latest training rollouts. A failure is taken off the list when it prompts a proposal. */
  failures: (TaskResult & { age: number })[];
  successes: TaskResult[];
  /** The latest validation tasks to have failed. No proposer sees them, so they can vouch for any edit. */
  unsolved: number[];
  recent: { task: number; score: number }[];
  /** The latest outcomes: for the proposer to see, and since a checkpoint may be stored before the run has stored them. */
  settled: Settlement[];
  /** The steps in flight. One that is inherited runs in an earlier workflow's slot. */
  open: Record<
    number,
    { calls: number; isInherited?: boolean; asks?: EditKind; task?: number; cluster?: number }
  >;
  counts: {
    steps: number;
    rollouts: number;
    planned: number;
    probes: number;
    /** Tasks taken in turn. */
    train: number;
    validation: number;
    /** Since the last new edit: proposals, and rollouts during which one was wanted. */
    fruitless: number;
    barren: number;
    /** `planned` at the latest proposal. */
    askedAt: number;
  };
  /** For each kind of edit: how often it was asked for, and how many were committed. */
  yields: Partial<Record<EditKind, { asked: number; kept: number }>>;
  /** The proposer isn't shown the edits under study, since it would work them into its own. */
  showsHeadAlone?: boolean;
  /** The age of the head that was last tidied. */
  tidiedAt?: number;
  /** For each held measure: its regression's variances, and for a cost the value that scores 0. */
  held?: Record<string, { variances?: Variances; unit?: number }>;
  /** When the head was last checked on the rows that must pass, and those that it has failed at every check. */
  checked?: { age: number; planned: number; failing: number };
  neverPassed?: number[];
  arms: Arms;
}

/** Every sample names its edits, so their names are short. */
const ID_CHARS = 8;
const RESULTS_REMEMBERED = 64;
const DROPPED_REMEMBERED = 200;

export function newExperiment(head: Head): Experiment {
  const counts = {
    steps: 0,
    rollouts: 0,
    planned: 0,
    probes: 0,
    train: 0,
    validation: 0,
    fruitless: 0,
    barren: 0,
    askedAt: 0,
  };
  return {
    head,
    factors: [],
    samples: [],
    foreign: { ages: [] },
    level: 0.5,
    flips: { up: 0, down: 0 },
    failures: [],
    successes: [],
    unsolved: [],
    recent: [],
    settled: [],
    open: {},
    counts,
    yields: {},
    arms: {},
  };
}

export function newFactor({ counts, head }: Experiment, card: Card, standing: Standing): Factor {
  const belief = { good: card.task === undefined ? 1 / 2 : 1 / 3, fixes: 1 / 2, mean: 0 };
  return {
    id: card.id.slice(0, ID_CHARS),
    card,
    standing,
    since: counts.rollouts,
    bornAt: ageOf(head),
    probes: 0,
    repeats: 0,
    ...belief,
  };
}

export function factorsThatAre({ factors }: Experiment, ...standings: Standing[]): Factor[] {
  return factors.filter(({ standing }) => standings.includes(standing));
}

export function isInHead({ landedAt, leftAt }: Factor, age: number): boolean {
  return landedAt !== undefined && landedAt <= age && (leftAt === undefined || age < leftAt);
}

export function recordRollouts(
  experiment: Experiment,
  { head }: RolloutStep,
  log: RolloutLog,
  { train, solvedAt }: { train: number; solvedAt: number },
): void {
  const age = ageOf(head);
  const landed = experiment.factors.filter((factor) => isInHead(factor, age)).map(({ id }) => id);
  for (const { edits: switched, results } of log.variants.filter(({ results }) => results.length > 0)) {
    const scores = results.map(({ score }) => Number(score.toPrecision(5)));
    const names = new Set(results.flatMap(({ held = {} }) => Object.keys(held)));
    const values = [...names].map((name) => [name, results.map(({ held }) => held?.[name] ?? null)] as const);
    const held = names.size > 0 && { held: Object.fromEntries(values) };
    experiment.samples.push({ age, switched, tasks: results.map(({ task }) => task), scores, ...held });
    experiment.counts.rollouts += results.length;

    // A failure for want of an edit that the head has would only prompt that edit again.
    if (switched.some((id) => landed.includes(id))) continue;
    for (const { task, score } of results)
      if (task >= train && score < solvedAt) experiment.unsolved.push(task);
    for (const result of results.filter(({ task }) => task < train)) {
      if (result.score < solvedAt) experiment.failures.push({ ...result, age });
      else experiment.successes.push(result);
      experiment.recent.push({ task: result.task, score: result.score });
    }
  }
  for (const list of [experiment.failures, experiment.successes, experiment.unsolved, experiment.recent])
    list.splice(0, list.length - RESULTS_REMEMBERED);
}

/** A probe step begins with pairs of variants on one task each, with the edit and then without. */
export function recordProbes({ factors, flips }: Experiment, step: number, { variants }: RolloutLog): void {
  const probed = factors.filter(({ probing }) => probing === step);
  for (const [having, lacking] of chunk(variants, 2)) {
    const [after, before] = [having?.results[0], lacking?.results[0]];
    const factor = probed.find(
      ({ id, card }) =>
        card.task === after?.task &&
        having?.edits.includes(id) &&
        lacking?.edits.length === having.edits.length - 1 &&
        !lacking.edits.includes(id),
    );
    if (factor === undefined || after === undefined || before === undefined) continue;
    factor.probed = after.score - before.score;
    flips[factor.probed > 0 ? 'up' : 'down'] += Math.abs(factor.probed);
  }
}

/** Bounds what a checkpoint holds, and what a fit costs. */
export function forgetOld(experiment: Experiment, window: number): void {
  let excess = sum(experiment.samples.map(({ tasks }) => tasks.length)) - window;
  const first = experiment.samples.findIndex(({ tasks }) => (excess -= tasks.length) < 0);
  experiment.samples.splice(0, first);
  const oldest = experiment.samples[0]?.age ?? 0;
  experiment.foreign.ages = experiment.foreign.ages.filter((age) => age > oldest);
  const forgotten = new Set(factorsThatAre(experiment, 'dropped').slice(0, -DROPPED_REMEMBERED));
  experiment.factors = experiment.factors.filter((factor) => !forgotten.has(factor));
}
