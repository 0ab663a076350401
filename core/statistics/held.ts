// What the sealed test finds beside the gain: each named measure, and whether a held one got worse.
import { mean, sum } from 'es-toolkit/math';
import { isCost } from '../scorers/measures';

export interface MeasureResult {
  before: number;
  after: number;
  /** Set for a measure that is held. */
  tolerance?: number;
  isWorse?: boolean;
}

/**
 * A held measure is worse if it lost more than its tolerance, by more than one standard error. A stricter rule would
 * refuse half of the results that leave a noisy measure as it was; this one refuses about a sixth.
 */
export function compareMeasure(
  name: string,
  pairs: readonly { before: number; after: number }[],
  tolerance: number | undefined,
): MeasureResult {
  const means = {
    before: mean(pairs.map(({ before }) => before)),
    after: mean(pairs.map(({ after }) => after)),
  };
  if (tolerance === undefined) return means;
  const excesses = pairs.map(({ before, after }) =>
    isCost(name) ? after - before * (1 + tolerance) : before - tolerance - after,
  );
  const excess = mean(excesses);
  const variance = sum(excesses.map((each) => (each - excess) ** 2)) / Math.max(1, pairs.length - 1);
  return { ...means, tolerance, isWorse: excess > Math.sqrt(variance / pairs.length) + 1e-9 };
}
