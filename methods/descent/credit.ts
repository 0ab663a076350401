// Credits each edit with what the rollouts show of it.
import { sum } from 'es-toolkit/math';
import { ageOf } from '../../core/artifacts/artifact';
import type { Estimate } from '../../core/statistics/effect';
import { beliefsAbout, type Observed } from './beliefs';
import { isInHead, type Experiment, type Factor } from './experiment';
import {
  COMPONENTS,
  fitRegression,
  type Fit,
  type Rows,
  type Start,
  type Term,
  type Variances,
} from './regression';
import { MOST_PER_TASK } from './scale';
import { cluesIn } from './slices';
import { traitsOf, type Traits } from './traits';
import type { Tuning } from './tuning';

/** What is known of a task that has been rolled out. */
export interface TaskCredit {
  /** The head's score. */
  level: number;
  rollouts: number;
  /** The sum of all variants' scores. */
  passes: number;
  /** How strongly it points to an edit that may fix a slice. */
  lead: number;
}

export interface Credit extends Traits {
  tasks: Map<number, TaskCredit>;
  /** The head's mean score, to be shown. */
  score: number;
  /** What it amounts to when one task goes from failing to passing: two standard deviations of the score. */
  flip: number;
  /** The chances that a new proposal is good, and that it fixes its own task. */
  fresh: number;
  fixRate: number;
  measure(factors: readonly Factor[]): Estimate;
}

const MOST_FITS = 4;
const SHARE_FOR_LEVEL = 1 / 8;
/** Between two fits, a wide run may plan hundreds of rollouts of one task. A fit takes only the latest. */
const MOST_ROWS = 4 * MOST_PER_TASK;

/** Updates every factor's measurement and belief. With `probation`, the tasks that its proposer saw don't count. */
export function creditEdits(experiment: Experiment, probation: boolean, tuning: Tuning): Credit {
  const { factors, samples, head } = experiment;
  const terms = [
    ...factors.map((factor) => termFor(factor, ageOf(head), probation)),
    ...shiftsOf(experiment),
  ];
  const earlier = earlierHeads(experiment);
  const rows = rowsOf(experiment, earlier);
  const spread = spreadOf(samples.flatMap(({ scores }) => scores));
  const fit = settledFit(rows, terms, {
    level: experiment.level,
    variances: experiment.variances ?? firstVariances(spread),
    spread,
    drifts: earlier.map((age) => experiment.drifts?.[age] ?? 0),
  });
  experiment.drifts = Object.fromEntries(earlier.map((age, at) => [age, fit.drifts[at] ?? 0]));
  const { wording, sampling } = fit.variances;
  if (samples.length > 0) Object.assign(experiment, { level: fit.level, variances: fit.variances });

  const traits = traitsOf(experiment, { rows, terms, noise: wording + sampling, spread }, tuning);
  const { isQuiet, isSafe } = traits;
  const indices = new Map(factors.map((factor, index) => [factor, index]));
  const measure = (some: readonly Factor[]): Estimate => {
    const estimate = fit.measure(some.flatMap((factor) => indices.get(factor) ?? []));
    return isSafe ? atLeastWhatWasWon(estimate, some) : estimate;
  };
  for (const [index, factor] of factors.entries()) {
    if (terms[index]?.isMeasured)
      Object.assign(factor, { measured: measure([factor]), onOwnTask: fit.onOwnTask[index] });
  }

  const { ratios, leads } = cluesIn(rows, terms, factors, tuning.slice);
  const observed = factors.map(({ measured, onOwnTask, card, repeats, probed }, index): Observed => ({
    measured,
    ratios: ratios[index] ?? [],
    // For a quiet agent, one pair says more than the regression can.
    onOwnTask:
      isQuiet && probed !== undefined ? { gain: probed, variance: 2 * (wording + sampling) } : onOwnTask,
    fixer: isGeneral(card)
      ? 'general'
      : repeats > 0
        ? 'recurs'
        : isQuiet && card.task !== undefined
          ? 'surelyFixes'
          : 'fixes',
  }));
  const { beliefs, fresh, fixRate } = beliefsAbout(observed, spread, tuning);
  for (const [index, factor] of factors.entries()) Object.assign(factor, beliefs[index]);

  return {
    tasks: new Map(
      [...rows].map(([task, { scores }]) => [
        task,
        {
          level: fit.levels.get(task) ?? 0,
          rollouts: scores.length,
          passes: sum(scores),
          lead: leads.get(task) ?? 0,
        },
      ]),
    ),
    score: fit.level + interceptOf(rows, terms, fit),
    ...traits,
    flip: 2 * spread,
    fresh,
    fixRate,
    measure,
  };
}

/** The same regression, for samples whose scores are another measure's. No edit was written for that, so all tasks count. */
export function measureOther(
  experiment: Experiment,
  meanOf: (factor: Factor) => number,
  variances: Variances | undefined,
): Pick<Fit, 'level' | 'variances'> & { measure(factor: Factor): Estimate } {
  const { factors, samples, head } = experiment;
  const terms = factors.map((factor): Term => ({
    ...termFor(factor, ageOf(head), false),
    task: undefined,
    isGeneral: true,
    mean: meanOf(factor),
  }));
  const scores = samples.flatMap((sample) => sample.scores);
  const spread = spreadOf(scores);
  const start = {
    level: sum(scores) / scores.length,
    variances: variances ?? firstVariances(spread),
    spread,
    drifts: [],
  };
  const fit = settledFit(rowsOf(experiment, []), [...terms, ...shiftsOf(experiment)], start);
  return { ...fit, measure: (factor) => fit.measure([factors.indexOf(factor)]) };
}

function firstVariances(spread: number): Variances {
  const variance = spread ** 2;
  return { task: variance / 3, quirk: variance / 30, wording: variance / 6, sampling: variance / 6 };
}

function shiftsOf({ foreign }: Experiment): Term[] {
  return foreign.ages.map(() => ({ sign: -1, seen: [], mean: 0, isMeasured: true }));
}

/** The ages of the heads that get a drift. The latest share the level, which a few rollouts could not tell. */
function earlierHeads({ samples, hasLost }: Experiment): number[] {
  // While no edit has lost anything, what the head has won since is all that trusted edits have to show.
  if (!hasLost) return [];
  const ages = samples.map(({ age }) => age).sort((a, b) => a - b);
  const first = ages[Math.floor((1 - SHARE_FOR_LEVEL) * ages.length)] ?? 0;
  return [...new Set(ages)].filter((age) => age < first);
}

/**
 * The regression expects every edit to lift every task, and blames the latest edits for the tasks that still fail. But in a
 * safe run no edit has lost anything, and one that recurred has won a task that it was not written for.
 */
function atLeastWhatWasWon(estimate: Estimate, factors: readonly Factor[]): Estimate {
  const won = sum(factors.map(({ repeats, probed = 0 }) => (repeats > 0 ? probed : 0)));
  const tasks = Math.max(estimate.tasks, Number(won > 0));
  return { ...estimate, tasks, gain: Math.max(estimate.gain, won / Math.max(1, tasks)) };
}

/**
 * If proposals are believed to do more harm than they do, the head seems better than all its variants, and so better than
 * it is. That error grows with the number of edits in a variant, and this is what is left of the residuals at none.
 */
function interceptOf(
  rows: ReadonlyMap<number, Rows>,
  terms: readonly Term[],
  { levels, drifts }: Fit,
): number {
  const points = [...rows].flatMap(([task, { scores, terms: differing, drifts: heads }]) =>
    scores.map((score, row) => {
      let edits = 0;
      let effects = 0;
      for (const index of differing[row] ?? []) {
        const { sign = 0, mean = 0 } = terms[index] ?? {};
        effects += sign * mean;
        if (sign === 1) edits++;
      }
      const expected = (levels.get(task) ?? 0) + (drifts[heads[row] ?? -1] ?? 0) + effects;
      return { edits, residual: score - expected };
    }),
  );
  const meanOf = (key: 'edits' | 'residual'): number =>
    sum(points.map((point) => point[key])) / Math.max(1, points.length);
  const [edits, residual] = [meanOf('edits'), meanOf('residual')];
  const scatter = sum(points.map((point) => (point.edits - edits) ** 2));
  const slope = sum(points.map((point) => (point.edits - edits) * point.residual)) / Math.max(1, scatter);
  return residual - slope * edits;
}

/** A fit takes the variances one step, so after a surprise it would be far too sure of itself. */
function settledFit(rows: Map<number, Rows>, terms: readonly Term[], start: Start, fits = MOST_FITS): Fit {
  const fit = fitRegression(rows, terms, start);
  const hasJumped = COMPONENTS.some((name) => fit.variances[name] > 2 * start.variances[name]);
  return hasJumped && fits > 1
    ? settledFit(
        rows,
        terms,
        { ...start, level: fit.level, drifts: fit.drifts, variances: fit.variances },
        fits - 1,
      )
    : fit;
}

function isGeneral({ kind }: Factor['card']): boolean {
  return kind === 'examples' || kind === 'draft';
}

function termFor(factor: Factor, age: number, probation: boolean): Term {
  const { card, standing, mean } = factor;
  return {
    sign: isInHead(factor, age) ? -1 : 1,
    seen: probation ? card.seen : [],
    task: card.task,
    isGeneral: isGeneral(card),
    mean,
    isMeasured: !['dropped', 'fixed', 'queued'].includes(standing),
  };
}

/** Each task's rollouts, told by how they differ from today's head. What others did to the head is a term too. */
function rowsOf(
  { factors, samples, head, foreign }: Experiment,
  earlier: readonly number[],
): Map<number, Rows> {
  const now = ageOf(head);
  const indices = new Map(factors.map(({ id }, index) => [id, index]));
  const differingAt = (age: number): number[] => [
    ...factors.flatMap((factor, index) => (isInHead(factor, age) === isInHead(factor, now) ? [] : [index])),
    ...foreign.ages.flatMap((shifted, index) => (age < shifted ? [factors.length + index] : [])),
  ];
  const atAge = new Map([...new Set(samples.map(({ age }) => age))].map((age) => [age, differingAt(age)]));
  const variants = new Map<string, number>();
  const rows = new Map<number, Rows>();
  for (const { age, switched, tasks, scores } of samples) {
    const differing = new Set(atAge.get(age));
    for (const id of switched) {
      const index = indices.get(id);
      if (index !== undefined && !differing.delete(index)) differing.add(index);
    }
    const [terms, text] = [[...differing], `${age} ${switched.join()}`];
    const variant = variants.get(text) ?? variants.size;
    variants.set(text, variant);
    for (const [index, task] of tasks.entries()) {
      const known = rows.get(task) ?? { scores: [], terms: [], variants: [], drifts: [] };
      rows.set(task, known);
      known.scores.push(scores[index] ?? 0);
      known.terms.push(terms);
      known.variants.push(variant);
      known.drifts.push(earlier.indexOf(age));
    }
  }
  for (const { scores, terms, variants: texts, drifts } of rows.values())
    for (const column of [scores, terms, texts, drifts]) column.splice(0, column.length - MOST_ROWS);
  return rows;
}

/** With a pass and a failure added, so that scores which have all been alike still leave room for an effect. */
function spreadOf(scores: readonly number[]): number {
  const mean = scores.reduce((total, score) => total + score, 1) / (scores.length + 2);
  const squares = scores.reduce((total, score) => total + (score - mean) ** 2, mean ** 2 + (1 - mean) ** 2);
  return Math.sqrt(squares / (scores.length + 2));
}
