import { sum } from 'es-toolkit/math';
import { jStat } from 'jstat';

export interface MeanInterval {
  mean: number;
  /** A 95% t interval. Null for a single value, which says nothing of the spread. */
  interval: [number, number] | null;
  count: number;
}

/** The mean of independent values, such as one for each seed. Null if there are none. */
export function meanWithInterval(values: readonly number[]): MeanInterval | null {
  const count = values.length;
  if (count === 0) return null;
  const mean = sum(values) / count;
  if (count === 1) return { mean, interval: null, count };
  const variance = sum(values.map((value) => (value - mean) ** 2)) / (count - 1);
  const reach = jStat.studentt.inv(0.975, count - 1) * Math.sqrt(variance / count);
  return { mean, interval: [mean - reach, mean + reach], count };
}
