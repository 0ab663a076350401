import { clamp, sum } from 'es-toolkit/math';
import { jStat } from 'jstat';
import type { Random } from '../random';
import type { MeasureResult } from './held';
import { alphaOfLevel, fewestWins, testsOf } from './looks';
import { fewestRowsToMatch, nonInferiorityP } from './non-inferiority';
import { signFlipP } from './sign-flip';

/** Two sides on the same tasks. */
export interface PairedGain {
  tasks: number;
  before: number;
  after: number;
  gain: number;
  /** A 95% interval for the gain. */
  interval: [number, number];
  p: number;
}

/** The outcome of one look at the sealed test split. */
export interface TestResult extends PairedGain {
  alpha: number;
  look: number;
  /** When unconfirmed: about how many fresh test rows would settle it. */
  rowsNeeded?: number;
  /** A look at both fresh and used rows has two tests. These say which this one is, and what the other found. */
  rows?: 'fresh' | 'all';
  other?: PairedGain & { alpha: number };
  /** With `match`: `before` is the first model's, and `p` is for a loss of this much or more. */
  margin?: number;
  /** With `match`: what a task takes of each model, on average. */
  perTask?: Record<'usd' | 'tokens' | 'seconds', ScorePair>;
  /** For a decision policy. A gain is not confirmed if either count has risen. */
  setbacks?: Record<'hardFailures' | 'abstentions', ScorePair>;
  /** Each named measure. A gain is not confirmed if a held one is worse. */
  measures?: Record<string, MeasureResult>;
  /** How many of these rows each side passed, and the ids of the first that the result failed. */
  mustPass?: ScorePair & { rows: number; failed: string[] };
}

export interface ScorePair {
  before: number;
  after: number;
}

const POWER = 0.8;
/** With no gain in sight, `rowsNeeded` is for telling a gain of this size from none. */
const SMALLEST_GAIN_OF_INTEREST = 0.05;

export function isConfirmed(test: TestResult): boolean {
  return test.p <= test.alpha && brokenCondition(test) === undefined;
}

/** What keeps a result from being confirmed, whatever its gain. */
function brokenCondition(test: TestResult): string | undefined {
  const { setbacks, measures = {}, mustPass, rows, other, margin = 0 } = test;
  // New rows may be of a new kind, and a change that suits only them must not replace what serves the rest.
  if (rows === 'fresh' && other && test.p <= test.alpha && other.gain <= -margin)
    return 'what it gains on the fresh test rows, it loses on the earlier ones';
  if (Object.values(setbacks ?? {}).some(({ before, after }) => after > before))
    return `it has more hard failures or abstentions (${describeSetbacks(setbacks).join(', ')})`;
  if (mustPass && mustPass.after < mustPass.rows)
    return `it fails ${mustPass.rows - mustPass.after} of the rows that it must pass (${mustPass.failed.join(', ')})`;
  const worse = Object.keys(measures).filter((name) => measures[name]?.isWorse);
  return worse.length > 0 ? `it is worse in ${worse.join(' and ')}, which must not be` : undefined;
}

/** More rows would not mend a broken condition. */
export function withConditions(
  test: TestResult,
  found: Pick<TestResult, 'measures' | 'mustPass' | 'perTask'>,
): TestResult {
  const whole = { ...test, ...found };
  return brokenCondition(whole) === undefined ? whole : { ...whole, rowsNeeded: undefined };
}

/** A line for each named measure, and one for the rows that must pass. */
export function describeMeasures({ measures = {}, mustPass }: TestResult): string[] {
  const figure = (value: number): string => String(Number(value.toPrecision(3)));
  return [
    ...Object.entries(measures).map(
      ([name, { before, after, tolerance, isWorse }]) =>
        `${name} ${figure(before)} → ${figure(after)}${tolerance === undefined ? '' : isWorse ? ' (worse)' : ' (held)'}`,
    ),
    ...(mustPass ? [`must pass ${mustPass.before} → ${mustPass.after} of ${mustPass.rows}`] : []),
  ];
}

export function describeSetbacks(setbacks: TestResult['setbacks']): string[] {
  const named = setbacks && { 'hard failures': setbacks.hardFailures, abstentions: setbacks.abstentions };
  return Object.entries(named ?? {}).map(([name, { before, after }]) => `${name} ${before} → ${after}`);
}

export function whyUnconfirmed(test: TestResult): string {
  const broken = test.p <= test.alpha ? brokenCondition(test) : undefined;
  if (broken !== undefined || test.margin === undefined)
    return broken ?? 'the test did not show a gain beyond chance';
  return test.interval[1] < 0
    ? 'it is worse than the first model'
    : `the test did not show that it is within ${test.margin} of the first model`;
}

/** With a `margin`, p is for a loss of that much, and not for no gain. */
export function pairedGain(
  pairs: readonly ScorePair[],
  { alpha, margin }: { alpha: number; margin?: number },
  random: Random,
): PairedGain {
  const differences = differencesOf(pairs);
  const tasks = pairs.length;
  return {
    tasks,
    before: sum(pairs.map((pair) => pair.before)) / tasks,
    after: sum(pairs.map((pair) => pair.after)) / tasks,
    gain: sum(differences) / tasks,
    interval: spread(differences).interval,
    p:
      margin === undefined
        ? signFlipP(differences, random, clamp(Math.ceil(20 / alpha), 20_000, 200_000))
        : nonInferiorityP(differences, margin),
  };
}

export interface LookTerms<Row> {
  look: number;
  level: number;
  isFresh: (row: Row) => boolean;
  margin?: number;
  /** For a statistic that is no mean of the scores. */
  compare?: (rows: Row[], alpha: number) => Partial<PairedGain>;
}

/** The result is the fresh rows' test, unless only the test of all rows confirms. */
export function analyseLook<Row extends ScorePair>(
  all: Row[],
  { look, level, isFresh, margin, compare }: LookTerms<Row>,
  random: Random,
): TestResult {
  const [first, second] = testsOf(all, isFresh, level);
  const resultOf = ({ rows, alpha }: typeof first) => ({
    ...pairedGain(rows, { alpha, margin }, random),
    ...compare?.(rows, alpha),
    alpha,
  });
  const [own, other] = [resultOf(first), second && resultOf(second)];
  const test: TestResult = { ...own, look, margin, rows: first.of, other };
  if (isConfirmed(test)) return test;
  const pooled: TestResult | undefined = other && { ...other, look, margin, rows: 'all', other: own };
  if (pooled && isConfirmed(pooled)) return pooled;
  return { ...test, rowsNeeded: compare || own.p <= own.alpha ? undefined : rowsToSettle(first.rows, test) };
}

function rowsToSettle(pairs: readonly ScorePair[], { gain, margin }: TestResult): number | undefined {
  const alpha = alphaOfLevel(1);
  const lead = gain + (margin ?? 0);
  if (margin !== undefined && lead <= 0) return undefined;
  const sought = lead > 0 ? lead : SMALLEST_GAIN_OF_INTEREST;
  const rows = Math.ceil(((zSum(alpha) * spread(differencesOf(pairs)).deviation) / sought) ** 2);
  return Math.max(rows, margin === undefined ? fewestWins(alpha) : fewestRowsToMatch(margin, alpha));
}

function differencesOf(pairs: readonly ScorePair[]): number[] {
  return pairs.map(({ before, after }) => after - before);
}

/**
 * The smallest gain that `tasks` pass/fail test rows confirm four times in five, if one pair in ten differs
 * by chance. Undefined when no gain at all could be confirmed.
 */
export function smallestConfirmableGain(tasks: number, alpha: number): number | undefined {
  if (tasks < fewestWins(alpha)) return undefined;
  // Solves g² · tasks = z² · (g + 0.1 − g²) for g.
  const z2 = zSum(alpha) ** 2;
  return Math.min(1, (z2 + Math.sqrt(z2 ** 2 + 0.4 * z2 * (tasks + z2))) / (2 * (tasks + z2)));
}

function zSum(alpha: number): number {
  return jStat.normal.inv(1 - alpha, 0, 1) + jStat.normal.inv(POWER, 0, 1);
}

/**
 * A t interval with half a win, half a loss and one tie added, after Agresti and Min's interval for paired
 * proportions. Without them, a few rows that happen to agree would claim certainty.
 */
function spread(differences: readonly number[]): { interval: [number, number]; deviation: number } {
  const largest = differences.reduce((most, difference) => Math.max(most, Math.abs(difference)), 0) || 1;
  const count = differences.length + 2;
  const centre = sum(differences) / count;
  const squares = sum(differences.map((difference) => difference ** 2)) + largest ** 2;
  const deviation = Math.sqrt(Math.max(0, squares / count - centre ** 2));
  const reach = (jStat.studentt.inv(0.975, count - 1) * deviation) / Math.sqrt(count - 1);
  const gain = sum(differences) / differences.length;
  return {
    interval: [clamp(centre - reach, -1, gain), clamp(centre + reach, gain, 1)],
    deviation,
  };
}
