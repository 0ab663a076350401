// One regression over all rollouts:
//   score = level + its head's drift + the task's own effect + Σ over edits (the edit's effect + its quirk on this task) + noise.
// Tasks' effects and quirks are random effects, so repeating a task can tell only so much about an edit.
// Effects don't really add up. Without a drift for each earlier head, later edits would be blamed for diminishing returns.
import { sum } from 'es-toolkit/math';
import type { Estimate } from '../../core/statistics/effect';
import { addAt, dot, invert, product } from '../../core/statistics/matrix';

/** An edit, as the regression sees it. */
export interface Term {
  /** -1 if the head has it, so that a variant differs from the head by lacking it. */
  sign: 1 | -1;
  /** The tasks on which it gets no credit. */
  seen: readonly number[];
  /** The task that it was written for. */
  task?: number;
  isGeneral?: boolean;
  /** Its effect as last believed. A term that is no longer measured is held at this. */
  mean: number;
  isMeasured: boolean;
}

/** A task's rollouts: their scores, and the terms by which each one's variant differs from the head, by index. */
export interface Rows {
  scores: number[];
  terms: (readonly number[])[];
  /** Equal for equal variants. */
  variants: number[];
  /** Which of the drifts each one has, or -1 for none. */
  drifts: number[];
}

/** `wording` is shared by rollouts of one text on one task, as luck is at temperature 0. `sampling` is each one's own. */
export type Variances = Record<'task' | 'quirk' | 'wording' | 'sampling', number>;

/** What a term did on one task. The variance includes that of a quirk. */
export interface TaskEffect {
  gain: number;
  variance: number;
}

export interface Fit {
  /** The head's mean score, and its score on each task that has rollouts. */
  level: number;
  levels: Map<number, number>;
  drifts: number[];
  /** One step nearer to the values under which the scores are likeliest. */
  variances: Variances;
  /** What each measured term did on its own task. */
  onOwnTask: (TaskEffect | undefined)[];
  /** The joint effect of some terms by the data alone, with no belief about them mixed in. */
  measure(terms: readonly number[]): Estimate;
}

export interface Start {
  level: number;
  variances: Variances;
  /** The standard deviation of the scores. */
  spread: number;
  /** For each earlier head: what its scores differ by, beyond what is believed of the edits. */
  drifts: readonly number[];
}

export const COMPONENTS = ['task', 'quirk', 'wording', 'sampling'] as const;
/** In spreads: wide enough to leave the other terms to the data, and any effect on a seen task to that task. */
const LOOSE = { effect: 0.2, general: 1, seen: 2 };
/** As a share of the scores' variance. It keeps the matrices invertible where scores never vary. */
const LEAST_VARIANCE = 0.002;
/** How many observations hold each variance where it was. */
const INERTIA = 2;

export function fitRegression(tasks: ReadonlyMap<number, Rows>, terms: readonly Term[], start: Start): Fit {
  const regression = new Regression(terms, start);
  for (const [task, rows] of tasks) regression.add(task, rows);
  return regression.solve();
}

/** Generalised least squares, one task at a time, since only a task's own rollouts share random effects. */
class Regression {
  private readonly levels = new Map<number, number>();
  private readonly onOwnTask: Fit['onOwnTask'] = [];
  /** How many tasks count towards each term. */
  private readonly tasks: Float64Array;
  /** Each measured term's place among the unknowns. The drifts come next, and the level last. */
  private readonly places: number[];
  private readonly size: number;
  private readonly information: Float64Array;
  private readonly pull: Float64Array;
  /** For each variance: the scatter along it, and how much of that was to be expected. */
  private readonly scatter = { task: 0, quirk: 0, wording: 0, sampling: 0 };
  /** What the residuals ask of the drifts and the level. */
  private readonly levelPull: Float64Array;
  private readonly firstDrift: number;
  private readonly expected = { ...this.scatter };

  constructor(
    private readonly terms: readonly Term[],
    private readonly start: Start,
  ) {
    let measured = 0;
    this.places = terms.map(({ isMeasured }) => (isMeasured ? measured++ : -1));
    this.size = measured + start.drifts.length + 1;
    this.firstDrift = measured;
    this.levelPull = new Float64Array(start.drifts.length + 1);
    this.tasks = new Float64Array(terms.length);
    this.information = new Float64Array(this.size ** 2);
    this.pull = new Float64Array(this.size);
  }

  add(task: number, rows: Rows): void {
    const { level, variances, spread, drifts } = this.start;
    const size = rows.scores.length;
    const seenVariance = (LOOSE.seen * spread) ** 2;
    const columns = this.columnsOf(task, rows);
    const [covariance, shared] = [new Float64Array(size * size), new Float64Array(size * size)];
    const scores = Float64Array.from(rows.scores);
    const residuals = scores.map((score, row) => score - level - (drifts[rows.drifts[row] ?? -1] ?? 0));
    for (const { term, members, isSeen } of columns) {
      const cells = isSeen ? covariance : shared;
      const amount = isSeen ? seenVariance : 1;
      for (const i of members) {
        for (const j of members) addAt(cells, i * size + j, amount);
        if (!isSeen) addAt(residuals, i, -term.sign * term.mean);
        if (!isSeen && !term.isMeasured) addAt(scores, i, -term.sign * term.mean);
      }
    }
    const { variants } = rows;
    for (let i = 0, at = 0; i < size; i++)
      for (let j = 0; j < size; j++, at++) {
        const noise =
          (variants[i] === variants[j] ? variances.wording : 0) + (i === j ? variances.sampling : 0);
        addAt(covariance, at, variances.task + variances.quirk * (shared[at] ?? 0) + noise);
      }

    const precision = invert(covariance, size);
    const pull = product(precision, residuals);
    this.addScatter(variants, shared, precision, pull);
    const everyRow = rows.scores.map((_, index) => index);
    this.levels.set(task, level + variances.task * totalOver(everyRow, pull));

    const unknowns = [...new Set([...rows.drifts, -1])].map((drift) => {
      const members = drift === -1 ? everyRow : everyRow.filter((row) => rows.drifts[row] === drift);
      const at = drift === -1 ? drifts.length : drift;
      addAt(this.levelPull, at, totalOver(members, pull));
      return { place: this.firstDrift + at, sign: 1, members, weights: weigh(precision, size, members) };
    });
    for (const { index, term, members, isSeen } of columns.filter((each) => each.term.isMeasured)) {
      const weights = weigh(precision, size, members);
      if (term.task === task) {
        const information = totalOver(members, weights);
        const gain = (term.sign * totalOver(members, pull)) / information + (isSeen ? 0 : term.mean);
        this.onOwnTask[index] = {
          gain,
          variance: 1 / information + (isSeen ? variances.quirk - seenVariance : 0),
        };
      }
      if (isSeen) continue;
      unknowns.push({ place: this.places[index] ?? 0, sign: term.sign, members, weights });
      addAt(this.tasks, index, 1);
    }
    for (const { place, sign, weights } of unknowns) {
      addAt(this.pull, place, sign * dot(weights, scores));
      for (const other of unknowns) {
        const overlap = sign * other.sign * totalOver(other.members, weights);
        addAt(this.information, place * this.size + other.place, overlap);
        if (other.place === place) break;
        addAt(this.information, other.place * this.size + place, overlap);
      }
    }
  }

  solve(): Fit {
    const { size, information, levels, onOwnTask, start } = this;
    // A draft or a set of examples can change every answer. Held as tightly as the rest, its effect would go to them.
    const loose = this.terms
      .filter(({ isMeasured }) => isMeasured)
      .map(({ isGeneral }) => ((isGeneral ? LOOSE.general : LOOSE.effect) * start.spread) ** 2);
    for (let at = 0; at < size; at++)
      addAt(information, at * size + at, 1 / (loose[at] ?? (at < size - 1 ? start.spread ** 2 : 1e9)));
    const covariance = invert(information.slice(), size);
    const means = product(covariance, this.pull);
    const measure = (terms: readonly number[]): Estimate => {
      const places = terms.map((index) => this.places[index] ?? -1).filter((place) => place >= 0);
      const variance = sum(places.map((i) => sum(places.map((j) => covariance[i * size + j] ?? 0))));
      // The loose prior is divided out again.
      const precision = 1 / variance - 1 / totalOver(places, loose);
      const tasks = Math.max(0, ...terms.map((index) => this.tasks[index] ?? 0));
      if (tasks === 0 || !(precision > 1e-6)) return { gain: 0, error: 1e3, tasks: 0 };
      return { gain: totalOver(places, means) / variance / precision, error: precision ** -0.5, tasks };
    };

    // MacKay's fixed point: each variance grows by the ratio of the scatter that was seen to the scatter it predicts.
    const variances = { ...start.variances };
    for (const name of COMPONENTS) {
      const held = INERTIA / variances[name];
      const ratio = (this.scatter[name] + held) / (this.expected[name] + held);
      variances[name] = Math.max(LEAST_VARIANCE * start.spread ** 2, variances[name] * ratio);
    }
    // The level and the drifts go with what is believed of the edits, as the next fit's residuals do.
    const count = this.levelPull.length;
    const block = Float64Array.from(
      { length: count ** 2 },
      (_, at) =>
        information[(this.firstDrift + Math.floor(at / count)) * size + this.firstDrift + (at % count)] ?? 0,
    );
    const steps = product(invert(block, count), this.levelPull);
    const drifts = start.drifts.map((drift, at) => drift + (steps[at] ?? 0));
    return { level: start.level + (steps[count - 1] ?? 0), levels, drifts, variances, onOwnTask, measure };
  }

  private addScatter(
    variants: number[],
    shared: Float64Array,
    precision: Float64Array,
    pull: Float64Array,
  ): void {
    const { scatter, expected } = this;
    for (let i = 0, at = 0; i < pull.length; i++)
      for (let j = 0; j < pull.length; j++, at++) {
        const seen = (pull[i] ?? 0) * (pull[j] ?? 0);
        const due = precision[at] ?? 0;
        const quirks = shared[at] ?? 0;
        scatter.task += seen;
        expected.task += due;
        scatter.quirk += quirks * seen;
        expected.quirk += quirks * due;
        if (variants[i] !== variants[j]) continue;
        scatter.wording += seen;
        expected.wording += due;
        if (i !== j) continue;
        scatter.sampling += seen;
        expected.sampling += due;
      }
  }

  private columnsOf(
    task: number,
    rows: Rows,
  ): { index: number; term: Term; members: number[]; isSeen: boolean }[] {
    const members: (number[] | undefined)[] = new Array<undefined>(this.terms.length);
    for (const [row, indices] of rows.terms.entries())
      for (const index of indices) (members[index] ??= []).push(row);
    const columns: ReturnType<Regression['columnsOf']> = [];
    this.terms.forEach((term, index) => {
      const found = members[index];
      if (found) columns.push({ index, term, members: found, isSeen: term.seen.includes(task) });
    });
    return columns;
  }
}

/** The precision times the column that is 1 in these rows. */
function weigh(precision: Float64Array, size: number, members: readonly number[]): number[] {
  const weights = new Array<number>(size).fill(0);
  for (const i of members)
    for (let j = 0; j < size; j++) weights[j] = (weights[j] ?? 0) + (precision[i * size + j] ?? 0);
  return weights;
}

function totalOver(places: readonly number[], values: ArrayLike<number>): number {
  let total = 0;
  for (const at of places) total += values[at] ?? 0;
  return total;
}
