// The paired test and interval for a statistic that is no mean over tasks.
import { range } from '../collections';
import type { Random } from '../random';

const BOOTSTRAPS = 2000;

/**
 * If the two sides are alike, swapping them on any task changes nothing but chance. The p-value counts the observed
 * order as one sample, which keeps the error rate at or below α. The interval is a percentile bootstrap over tasks.
 */
export function compareStatistic<T>(
  pairs: readonly { before: T; after: T }[],
  statistic: (values: T[]) => number,
  samples: number,
  random: Random,
): { before: number; after: number; gain: number; interval: [number, number]; p: number } {
  const sidesOf = (some: typeof pairs): [number, number] => [
    statistic(some.map(({ before }) => before)),
    statistic(some.map(({ after }) => after)),
  ];
  const gainOf = (some: typeof pairs): number => sidesOf(some).reduce((before, after) => after - before);
  const [before, after] = sidesOf(pairs);
  const gain = after - before;
  const swapped = (): typeof pairs =>
    pairs.map((pair) => (random() < 0.5 ? pair : { before: pair.after, after: pair.before }));
  const asLarge = range(samples).filter(() => gainOf(swapped()) >= gain - 1e-9).length;
  const gains = range(BOOTSTRAPS)
    .map(() => gainOf(pairs.map((pair) => pairs[Math.floor(random() * pairs.length)] ?? pair)))
    .sort((a, b) => a - b);
  const at = (share: number): number => gains[Math.floor(share * BOOTSTRAPS)] ?? gain;
  return {
    before,
    after,
    gain,
    interval: [Math.min(gain, at(0.025)), Math.max(gain, at(0.975))],
    p: (asLarge + 1) / (samples + 1),
  };
}
