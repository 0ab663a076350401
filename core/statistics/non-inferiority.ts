import { sum } from 'es-toolkit/math';
import { jStat } from 'jstat';

/**
 * The one-sided p-value of Tango's score test that the mean of paired differences is above `-margin`. It takes the
 * variance at that boundary, so rows that merely happen to agree prove little. A graded difference counts as that
 * share of a win or a loss, which overstates its variance.
 */
export function nonInferiorityP(differences: readonly number[], margin: number): number {
  const count = differences.length;
  const wins = sum(differences.map((difference) => Math.max(0, difference)));
  const losses = sum(differences.map((difference) => Math.max(0, -difference)));
  const linear = -wins - losses - (2 * count - wins + losses) * margin;
  const constant = losses * margin * (1 + margin);
  const lossRate = (Math.sqrt(Math.max(0, linear ** 2 - 8 * count * constant)) - linear) / (4 * count);
  const variance = count * (2 * lossRate - margin * (1 + margin));
  return 1 - jStat.normal.cdf((wins - losses + count * margin) / Math.sqrt(variance), 0, 1);
}

/** The fewest rows that show a match, if both sides score the same on each. */
export function fewestRowsToMatch(margin: number, alpha: number): number {
  return Math.ceil((jStat.normal.inv(1 - alpha, 0, 1) ** 2 * (1 - margin)) / margin);
}
