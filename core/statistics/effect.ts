import { clamp } from 'es-toolkit/math';
import { jStat } from 'jstat';
import { meanGain, type Tally } from './tally';

/** What a change does to the mean score, on tasks that its proposer never saw. */
export interface Effect {
  effect: number;
  /** 95%. */
  interval: [number, number];
  tasks: number;
  /** What it does to each held measure. A cost changes by a share of what the start had. */
  measures?: Record<string, number>;
}

/** A measurement with its standard error. */
export interface Estimate {
  gain: number;
  error: number;
  tasks: number;
  measures?: Effect['measures'];
}

const Z_95 = 1.96;

export function effectOf({ gain, error, tasks, measures }: Estimate): Effect | undefined {
  const shown = (value: number): number => Number(clamp(value, -1, 1).toFixed(4));
  if (tasks === 0) return undefined;
  const interval: Effect['interval'] = [shown(gain - Z_95 * error), shown(gain + Z_95 * error)];
  return { effect: shown(gain), interval, tasks, ...(measures && { measures }) };
}

export function chanceAboveZero({ gain, error }: Estimate): number {
  return jStat.normal.cdf(gain / error, 0, 1);
}

/** One pair that differs is added to the spread, so that a few agreeing pairs can't claim certainty. */
export function estimateOf(tally: Tally): Estimate {
  const { pairs, squares, gained, lost } = tally;
  const gain = meanGain(tally);
  const unit = gained + lost > 0 ? squares / (gained + lost) : 1;
  return {
    gain,
    error: Math.sqrt(Math.max(0, squares - pairs * gain ** 2) + unit ** 2) / pairs,
    tasks: pairs,
  };
}

/** The sums of a paired trial that would show the same gain with the same certainty, starting from `level`. */
export function asTally({ gain, error, tasks }: Estimate, level: number): Tally {
  const net = clamp(gain, -1, 1) * tasks;
  const before = clamp(level, Math.max(0, -net / tasks), Math.min(1, 1 - net / tasks));
  const squares = (error * tasks) ** 2;
  const moved = Math.max(squares, Math.abs(net));
  return {
    pairs: tasks,
    before: before * tasks,
    after: before * tasks + net,
    gained: (moved + net) / 2,
    lost: (moved - net) / 2,
    squares,
    estimated: true,
  };
}
