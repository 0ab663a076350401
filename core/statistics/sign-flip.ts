import { sum } from 'es-toolkit/math';
import { jStat } from 'jstat';
import type { Random } from '../random';

const TOLERANCE = 1e-9;
const MOST_ENUMERATED = 18;

/**
 * The one-sided p-value of a paired sign-flip test: how often flipping the signs of the differences at
 * random gives a total at least as large. Exact for pass/fail scores and for few differences. Otherwise
 * it is sampled and counts the observed signs as one sample, which keeps the error rate at or below α.
 */
export function signFlipP(differences: readonly number[], random: Random, samples: number): number {
  const unequal = differences.filter((difference) => Math.abs(difference) > TOLERANCE);
  const sizes = unequal.map(Math.abs);
  const wins = unequal.filter((difference) => difference > 0).length;
  if (wins === 0) return 1;
  if (sizes.every((size) => Math.abs(size - (sizes[0] ?? 0)) < TOLERANCE)) {
    return jStat.ibeta(0.5, wins, sizes.length - wins + 1);
  }

  const observed = sum(unequal) - TOLERANCE;
  if (sizes.length <= MOST_ENUMERATED) {
    const totals = sizes.reduce((all, size) => all.flatMap((total) => [total + size, total - size]), [0]);
    return totals.filter((total) => total >= observed).length / totals.length;
  }
  let asLarge = 0;
  for (let sample = 0; sample < samples; sample++) {
    let total = 0;
    for (const size of sizes) total += random() < 0.5 ? size : -size;
    if (total >= observed) asLarge++;
  }
  return (asLarge + 1) / (samples + 1);
}
