import { clamp, sum } from 'es-toolkit/math';
import { jStat } from 'jstat';
import type { Random } from '../random';
import type { MeasureResult } from './held';
import { signFlipP } from './sign-flip';

/** The outcome of one look at the sealed test split. */
export interface TestResult {
  tasks: number;
  before: number;
  after: number;
  gain: number;
  /** A 95% interval for the gain. */
  interval: [number, number];
  p: number;
  alpha: number;
  look: number;
  /** When unconfirmed: about how many test rows would settle it. */
  rowsNeeded?: number;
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

/** The levels of all looks at one library's test rows add up to 5%. */
export function alphaOfLook(look: number): number {
  return look === 1 ? 0.04 : 0.01 / (look * (look - 1));
}

export function isConfirmed(test: TestResult): boolean {
  return test.p <= test.alpha && brokenCondition(test) === undefined;
}

/** What keeps a result from being confirmed, whatever its gain. */
function brokenCondition({ setbacks, measures = {}, mustPass }: TestResult): string | undefined {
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
  found: Pick<TestResult, 'measures' | 'mustPass'>,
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
  return (
    (test.p <= test.alpha ? brokenCondition(test) : undefined) ?? 'the test did not show a gain beyond chance'
  );
}

export function analyseTest(pairs: readonly ScorePair[], look: number, random: Random): TestResult {
  const differences = pairs.map(({ before, after }) => after - before);
  const tasks = pairs.length;
  const alpha = alphaOfLook(look);
  const gain = sum(differences) / tasks;
  const { interval, deviation } = spread(differences);
  const test: TestResult = {
    tasks,
    before: sum(pairs.map((pair) => pair.before)) / tasks,
    after: sum(pairs.map((pair) => pair.after)) / tasks,
    gain,
    interval,
    p: signFlipP(differences, random, clamp(Math.ceil(20 / alpha), 20_000, 200_000)),
    alpha,
    look,
  };
  if (isConfirmed(test)) return test;
  const sought = gain > 0 ? gain : SMALLEST_GAIN_OF_INTEREST;
  const rows = Math.ceil(((zSum(alphaOfLook(look + 1)) * deviation) / sought) ** 2);
  return { ...test, rowsNeeded: Math.max(rows, tasks + 1, fewestWins(alphaOfLook(look + 1))) };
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

function fewestWins(alpha: number): number {
  return Math.ceil(-Math.log2(alpha));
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
