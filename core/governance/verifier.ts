// The learned tier, between the rules that refuse for free and the oracle that costs rollouts.
import { clamp, sum } from 'es-toolkit/math';
import { range } from '../collections';
import { chanceOfGain, meanGain, type Tally } from '../statistics/tally';

/** What was known of a pool when it won its trial, and what the oracle then said. */
export interface OracleSample {
  features: number[];
  passed: boolean;
}

const STEPS = 150;
const STEP_SIZE = 1;
const SHRINKAGE = 0.3;
const FEWEST_SAMPLES_TO_VETO = 12;
const VETO_BELOW = 0.15;
/** One in this many goes to the oracle whatever the prediction, so that a wrong model gets corrected. */
const ASK_ANYWAY_EVERY = 4;

/** Each lies within −1 and 1. */
export function featuresOf(tally: Tally, cards: readonly { gain: number }[], blastRadius: number): number[] {
  const cardGain = sum(cards.map(({ gain }) => gain)) / Math.max(1, cards.length);
  return [
    meanGain(tally),
    2 * chanceOfGain(tally) - 1,
    tally.pairs / (tally.pairs + 32),
    cardGain,
    1 / Math.max(1, cards.length),
    blastRadius,
  ];
}

/** The chance that the oracle passes a pool: a ridge logistic regression on the library's verdicts. */
export function chanceOfPassing(samples: readonly OracleSample[]): (features: readonly number[]) => number {
  const predict = (weights: number[], given: readonly number[]): number =>
    1 / (1 + Math.exp(-sum([1, ...given].map((value, index) => value * (weights[index] ?? 0)))));
  let weights = range((samples[0]?.features.length ?? 0) + 1).map(() => 0);
  for (let step = 0; step < STEPS && samples.length > 0; step++) {
    const errors = samples.map((sample) => Number(sample.passed) - predict(weights, sample.features));
    weights = weights.map((weight, index) => {
      const pull = sum(errors.map((error, each) => error * (samples[each]?.features[index - 1] ?? 1)));
      return weight + (STEP_SIZE * (pull - SHRINKAGE * weight)) / (samples.length + SHRINKAGE);
    });
  }
  return (features) => predict(weights, features);
}

/** `vetoes` is how many have been made in a row. */
export function isVetoed(
  samples: readonly OracleSample[],
  features: readonly number[],
  vetoes: number,
): boolean {
  return (
    samples.length >= FEWEST_SAMPLES_TO_VETO &&
    vetoes < ASK_ANYWAY_EVERY - 1 &&
    chanceOfPassing(samples)(features) < VETO_BELOW
  );
}

export const INITIAL_TRUST = 1;
/** Below this an artifact's L2 winners need the oracle too. */
export const TRUSTED = 0.75;

export function trustAfter(trust: number, passed: boolean): number {
  return clamp(passed ? trust + 0.25 : trust / 2, 0.25, 4);
}

export function auditPriority(blastRadius: number, chanceOfPass: number, trust: number): number {
  return (blastRadius * (1 - chanceOfPass)) / trust;
}
