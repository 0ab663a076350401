// From an edit's measurement to the chance that it is good. Proposals are a mixture of good, idle and harmful ones,
// whose shares and sizes are learned from all of the run's edits together (empirical Bayes).
import { sum } from 'es-toolkit/math';
import { mapValues } from '../../core/collections';
import type { Estimate } from '../../core/statistics/effect';
import type { TaskEffect } from './regression';
import type { Tuning } from './tuning';

export interface Observed {
  measured?: Estimate;
  /** On each task: how much likelier the scores are if it fixes that task. */
  ratios: readonly number[];
  /** On the task that it was written for. It earns no credit there, but is far likelier to be good if it fixes it. */
  onOwnTask?: TaskEffect;
  /** Its class if it fixes that task. */
  fixer: Exclude<Class, 'misses'>;
}

export interface Belief {
  /** The chances that it helps, and that it fixes its own task. */
  good: number;
  fixes: number;
  mean: number;
}

/** What to expect before the run has shown anything. */
const CLASSES = {
  /** This is where no proposal fixes its own task. The more of them do, the fewer of the rest are good. */
  misses: { good: 0.3, idle: 0.33, harmful: 0.37, scale: 1, firmness: 1 },
  fixes: { good: 0.55, idle: 0.25, harmful: 0.2, scale: 0.6, firmness: 1 },
  /** Another task has prompted the same edit, so it is no memo. */
  recurs: { good: 0.96, idle: 0.02, harmful: 0.02, scale: 0.6, firmness: 1 },
  /** The agent is quiet, so the fix is no fluke. Whether such fixes carry over depends on the proposer, and is soon learned. */
  surelyFixes: { good: 0.9, idle: 0.05, harmful: 0.05, scale: 0.6, firmness: 0.1 },
  /** A draft or a set of examples: it is large, and no probe can speak for it. */
  general: { good: 0.5, idle: 0.2, harmful: 0.3, scale: 3, firmness: 0.1 },
};
/** Effects' sizes as multiples of the typical one, each standing for those around it. */
const SIZES = [0.16, 0.4, 1, 2.5, 6, 15];
const SIZE_SPREAD = 0.4;
const ROUNDS = 4;
/** Far beyond certainty, and short of where the likelihoods that it is compared with would round to zero. */
const MOST_LOG_ODDS = 300;
/** A probe can be unlucky, so at least this share of the edits that seem to miss is taken to be good. */
const FEWEST_GOOD = 0.03;

/** In standard deviations of the score: what fixing a task amounts to. */
const FLIP = { mean: 1, spread: 0.5 };

type Class = keyof typeof CLASSES;
type Weights = Record<Class, number[]>;

export function beliefsAbout(
  edits: readonly Observed[],
  spread: number,
  tuning: Tuning,
): { beliefs: Belief[]; fresh: number; fixRate: number } {
  const typical = tuning.typicalEffect * spread;
  const effects = [0, ...SIZES.flatMap((size) => [size * typical, -size * typical])];
  const fixRate = rateOfFixes(
    edits.flatMap(({ onOwnTask }) => onOwnTask ?? []),
    spread,
  );
  const prior = priorWeights(effects, typical, tuning.priorWeight, fixRate);
  const cases = edits.map((edit) => ({
    likelihoods: likelihoodsOf(effects, edit, spread),
    fixer: edit.fixer,
    fixes: edit.fixer === 'general' ? 1 : chanceOfFix(edit.onOwnTask, spread, fixRate),
  }));

  let weights = prior;
  const posteriorOf = ({ likelihoods, fixer, fixes }: (typeof cases)[number]): [number[], number[]] => {
    const within = (name: Class, chance: number): number[] => {
      const share = chance / sum(weights[name]);
      const shaped = name === 'misses' || name === 'general' ? likelihoods.diffuse : likelihoods.either;
      return shaped.map((likelihood, at) => likelihood * share * (weights[name][at] ?? 0));
    };
    const [missing, fixing] = [within('misses', 1 - fixes), within(fixer, fixes)];
    const total = sum(missing) + sum(fixing);
    return [missing.map((each) => each / total), fixing.map((each) => each / total)];
  };
  for (let round = 0; round < ROUNDS; round++) {
    const next = { ...prior };
    for (const each of cases) {
      const [missing, fixing] = posteriorOf(each);
      next.misses = next.misses.map((weight, at) => weight + (missing[at] ?? 0));
      next[each.fixer] = next[each.fixer].map((weight, at) => weight + (fixing[at] ?? 0));
    }
    weights = next;
  }

  const goodIn = (chances: readonly number[]): number =>
    sum(chances.filter((_, at) => (effects[at] ?? 0) > 0));
  const beliefs = cases.map((each, index): Belief => {
    const [missing, fixing] = posteriorOf(each);
    const chances = missing.map((chance, at) => chance + (fixing[at] ?? 0));
    const means = effects.map((effect) => meanNear(effect, edits[index]?.measured));
    return {
      good: goodIn(chances),
      fixes: each.fixes,
      mean: sum(chances.map((chance, at) => chance * (means[at] ?? 0))),
    };
  });
  const goodShare = (name: Class): number => goodIn(weights[name]) / sum(weights[name]);
  const fresh = (1 - fixRate) * goodShare('misses') + fixRate * goodShare('fixes');
  return { beliefs, fresh, fixRate };
}

/** Sizes are spread around the typical one by a factor of about two and a half, with a long tail of large ones. */
function priorWeights(effects: readonly number[], typical: number, weight: number, fixRate: number): Weights {
  const { misses, fixes } = CLASSES;
  const left = Math.max(FEWEST_GOOD, (misses.good - fixRate * fixes.good) / (1 - fixRate));
  const rest = (1 - left) / (1 - misses.good);
  const classes = {
    ...CLASSES,
    misses: { ...misses, good: left, idle: rest * misses.idle, harmful: rest * misses.harmful },
  };
  const weights = mapValues(classes, ({ good, idle, harmful, scale, firmness }) => {
    const shapes = effects.map((effect) =>
      effect === 0 ? 0 : (1 + Math.log(Math.abs(effect) / (scale * typical)) ** 2 / 2) ** -3,
    );
    const share = (at: number): number => (2 * (shapes[at] ?? 0)) / sum(shapes);
    return effects.map(
      (effect, at) => firmness * weight * (effect === 0 ? idle : share(at) * (effect > 0 ? good : harmful)),
    );
  });
  return weights as Weights;
}

function logDensity(value: number, mean: number, variance: number): number {
  return -((value - mean) ** 2 / variance + Math.log(variance)) / 2;
}

/** A gain is spread over many tasks, or comes from fixing a few outright. An edit that fixes its own task may do either. */
function likelihoodsOf(
  effects: readonly number[],
  { measured, ratios }: Observed,
  spread: number,
): Record<'diffuse' | 'either', number[]> {
  const { gain = 0, error = 1e3 } = measured ?? {};
  const ofNone = logDensity(gain, 0, error ** 2);
  const diffuse = effects.map(
    (effect) => logDensity(gain, effect, error ** 2 + (SIZE_SPREAD * effect) ** 2) - ofNone,
  );
  const ceiling = Math.max(...diffuse) + MOST_LOG_ODDS;
  const sliced = effects.map((effect, at) => {
    const share = effect / (FLIP.mean * spread);
    return share > 0 && share < 1
      ? Math.min(
          ceiling,
          ratios.reduce((total, ratio) => total + Math.log(1 - share + share * ratio), 0),
        )
      : (diffuse[at] ?? 0);
  });
  const most = Math.max(...diffuse, ...sliced);
  return {
    diffuse: diffuse.map((log) => Math.exp(log - most)),
    either: diffuse.map((log, at) => (Math.exp(log - most) + Math.exp((sliced[at] ?? 0) - most)) / 2),
  };
}

/** The effect that is to be expected, if it is of about this size. */
function meanNear(effect: number, measured: Estimate | undefined): number {
  const variance = (SIZE_SPREAD * effect) ** 2;
  return measured
    ? effect + ((measured.gain - effect) * variance) / (variance + measured.error ** 2)
    : effect;
}

/** Where few proposals fix their own task, one that seems to is more likely a fluke. */
function rateOfFixes(probed: readonly TaskEffect[], spread: number): number {
  let rate = 1 / 2;
  for (let round = 0; round < 2 * ROUNDS; round++)
    rate = (sum(probed.map((effect) => chanceOfFix(effect, spread, rate))) + 2) / (probed.length + 4);
  return rate;
}

function chanceOfFix(onOwnTask: TaskEffect | undefined, spread: number, rate: number): number {
  if (onOwnTask === undefined) return rate;
  const { gain, variance } = onOwnTask;
  const fixed = logDensity(gain, FLIP.mean * spread, variance + (FLIP.spread * spread) ** 2);
  // A task that got worse was not fixed, however unlike no change that is.
  const odds = Math.exp(fixed - logDensity(Math.max(0, gain), 0, variance));
  return 1 - (1 - rate) / (1 - rate + rate * odds);
}
