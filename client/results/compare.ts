// Two evaluations on the same tasks, paired.
import { mean, meanBy } from 'es-toolkit/math';
import { plus, type Usage } from '../../core/budget/usage';
import { groupBy, mapValues } from '../../core/collections';
import { InputError, OperationError } from '../../core/errors';
import { isRecord } from '../../core/json';
import { seededRandom } from '../../core/random';
import { macroF1, predictionOf } from '../../core/scorers/macro-f1';
import { pairedGain, type PairedGain, type ScorePair } from '../../core/statistics/confirmation';
import { compareStatistic } from '../../core/statistics/resampling';
import { COMPARISON_ALPHA } from '../../core/statistics/requirements';
import type { ConfigInput, ConfigSource } from '../config/load-config';
import type { EvaluateOptions } from '../runs/evaluate-options';
import type { EvaluatedTask, Evaluation } from '../runs/evaluation';
import { changeBetween } from './attempts';
import { subjectOf, type RunFinder, type Side } from './sides';

/** `ref` is for a side that names only a model or a file. */
export type CompareOptions = Omit<EvaluateOptions, 'model' | 'texts'>;

export interface ComparedTask extends Pick<EvaluatedTask, 'id' | 'input' | 'expected'> {
  a: Pick<EvaluatedTask, 'output' | 'score'>;
  b: Pick<EvaluatedTask, 'output' | 'score'>;
}

export interface ComparedSide {
  name: string;
  /** The id of its evaluation, which `tasks` and `failures` take. */
  evaluation: string;
  /** What the agent takes for a task, on average, and the time that 19 tasks in 20 stay within. */
  usd: number;
  tokens: number;
  seconds: number;
  p95Seconds: number;
  measures?: Record<string, number>;
}

export interface Comparison {
  split: string;
  tasks: number;
  /** Each side's score, and `b` less `a` with its 95% interval. */
  a: number;
  b: number;
  gain: number;
  interval: [number, number];
  /** One-sided: for a gain, and for a loss. */
  p: number;
  pWorse: number;
  /** The tasks on which `b` scores higher, and lower. */
  fixed: ComparedTask[];
  broken: ComparedTask[];
  sides: Record<'a' | 'b', ComparedSide>;
  /** False if the budget left tasks out. */
  complete: boolean;
  usage: Usage;
}

interface Evaluator extends RunFinder {
  evaluate(config: ConfigInput, options: EvaluateOptions): Promise<Evaluation>;
}

type Pair = Record<'a' | 'b', EvaluatedTask>;

const PERMUTATIONS = 2000;

/** `prepare` sees both evaluations before either begins, and gives what to do after them. */
export async function compare(
  ratchet: Evaluator,
  config: ConfigInput,
  sides: [Side, Side],
  options: CompareOptions,
  prepare?: (sides: EvaluateOptions[]) => Promise<() => unknown>,
): Promise<Comparison> {
  const amend = (source: ConfigSource): ConfigSource => withHalfBudget(options.amend?.(source) ?? source);
  const termsOf = async (side: Side) => ({
    ...options,
    amend,
    ...(await subjectOf(side, ratchet, options.cwd)),
  });
  const [first, second] = [await termsOf(sides[0]), await termsOf(sides[1])];
  const finish = await prepare?.([first, second]);
  try {
    const a = completed(await ratchet.evaluate(config, first), first.name);
    // Where the budget cut the first side short, more of the second would pair with nothing.
    const limit = a.complete ? options.limit : a.tasks.length;
    const b = completed(await ratchet.evaluate(config, { ...second, limit }), second.name);
    return comparisonOf({ ...a, name: first.name }, { ...b, name: second.name });
  } finally {
    await finish?.();
  }
}

/** The budget covers the whole comparison. A value that is no limit is left for the config's own check. */
function withHalfBudget(source: ConfigSource): ConfigSource {
  const { value } = source;
  if (!isRecord(value) || !isRecord(value.budget)) return source;
  const budget = mapValues(value.budget, (limit, key) => {
    if (typeof limit !== 'number') return limit;
    return key === 'calls' || key === 'tokens' ? Math.floor(limit / 2) : limit / 2;
  });
  return { ...source, value: { ...value, budget } };
}

function completed(evaluation: Evaluation, name: string): Evaluation {
  const { id, status, error, pauseReason, tasks } = evaluation;
  if (status !== 'completed')
    throw new OperationError(
      `the evaluation ${id} of ${name} is ${status}: ${error ?? pauseReason ?? 'it was stopped'}`,
    );
  if (tasks.length === 0) throw new InputError(`half of the budget pays for no task of ${name}. Raise it.`);
  return evaluation;
}

function comparisonOf(a: Evaluation & { name: string }, b: Evaluation & { name: string }): Comparison {
  const others = groupBy(b.tasks, ({ id }) => id);
  const pairs = a.tasks.flatMap((task): Pair[] => {
    const other = others.get(task.id)?.shift();
    return other ? [{ a: task, b: other }] : [];
  });
  if (pairs.length === 0) throw new OperationError('the two sides have scored no task in common');
  const { before, after, gain, interval, p } = gainOver(pairs, a.statistic);
  const changed = (change: string): ComparedTask[] =>
    pairs
      .filter((pair) => changeBetween(pair.a, pair.b) === change)
      .map(({ a: { id, input, expected, output, score }, b: now }) => ({
        id,
        input,
        expected,
        a: { output, score },
        b: { output: now.output, score: now.score },
      }));
  const sideOf = (side: 'a' | 'b', { name, id, measures }: typeof a): ComparedSide => {
    const used = pairs.map((pair) => pair[side].agent);
    const times = used.map(({ seconds }) => seconds).sort((x, y) => x - y);
    return {
      name,
      evaluation: id,
      usd: meanBy(used, ({ usd }) => usd),
      tokens: meanBy(used, ({ tokens }) => tokens),
      seconds: mean(times),
      p95Seconds: times[Math.ceil(0.95 * times.length) - 1] ?? 0,
      measures,
    };
  };
  return {
    split: a.split,
    tasks: pairs.length,
    a: before,
    b: after,
    gain,
    interval,
    p,
    pWorse: gainOver(
      pairs.map((pair) => ({ a: pair.b, b: pair.a })),
      a.statistic,
    ).p,
    fixed: changed('fixed'),
    broken: changed('broken'),
    sides: { a: sideOf('a', a), b: sideOf('b', b) },
    complete: a.complete && b.complete,
    usage: plus(a.usage, b.usage),
  };
}

function gainOver(pairs: readonly Pair[], statistic: Evaluation['statistic']): Omit<PairedGain, 'tasks'> {
  const random = seededRandom('compare');
  if (statistic === 'mean') {
    const scores = pairs.map(({ a, b }): ScorePair => ({ before: a.score, after: b.score }));
    return pairedGain(scores, { alpha: COMPARISON_ALPHA }, random);
  }
  const said = ({ output, expected }: EvaluatedTask) => predictionOf(output, expected);
  const predictions = pairs.map(({ a, b }) => ({ before: said(a), after: said(b) }));
  return compareStatistic(predictions, macroF1, PERMUTATIONS, random);
}
