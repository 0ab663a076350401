// Landscapes for a tree search. A program is a list of numbers, and the best possible score is 1.
import { range } from '../../dist/core/collections.js';
import { seededRandom } from '../../dist/core/random.js';

const BUGGY_SHARE = 0.1;

/** A proposer that is blind to scores, and whose bugs one repair removes. */
function landscape(name, { draft, change, score, metrics }) {
  return {
    name,
    features: ['a', 'b'],
    propose({ rendered, stage, node, seed }) {
      const random = seededRandom('landscape', seed, node);
      const old = stage === 'draft' ? undefined : JSON.parse(rendered).point;
      const point = stage === 'draft' ? draft(random) : stage === 'debug' ? old : change(old, random);
      // No two programs are worded alike, so none is refused.
      return JSON.stringify({ point, node, isBuggy: random() < BUGGY_SHARE });
    },
    evaluate(code) {
      const { point, isBuggy } = JSON.parse(code);
      return isBuggy ? {} : { score: score(point), metrics: metrics(point) };
    },
  };
}

/** Six numbers from 0 to 1. Drafts fall in the lower half of each, and a change moves all six by up to 0.15. */
const CUBE = {
  draft: (random) => range(6).map(() => random() / 2),
  change: (point, random) => point.map((x) => Math.min(1, Math.max(0, x + 0.3 * (random() - 0.5)))),
  metrics: ([a, b]) => ({ a, b }),
};

const hill = (point, centre, width) =>
  Math.exp(-point.reduce((sum, x) => sum + (x - centre) ** 2, 0) / (2 * width ** 2));

/** A hill of 0.6 among the drafts, and one of 1 across a valley. The other four numbers must be tuned on either. */
const twoHills = ([a, b, ...rest]) =>
  Math.max(0.6 * hill([a, b], 0.25, 0.2), hill([a, b], 0.8, 0.15)) * hill(rest, 0.5, 0.7);

/** The same, but the higher hill is narrow and in the middle, where a search that makes for the edges may pass it by. */
const narrowPeak = ([a, b, ...rest]) =>
  Math.max(0.6 * hill([a, b], 0.25, 0.2), hill([a, b], 0.6, 0.06)) * hill(rest, 0.5, 0.7);

const ones = (bits) => bits.filter(Boolean).length;

/** Twenty bits, one of which a change flips. Each 1 among the first eight helps, but to have none is best. */
const TRAP = {
  draft: (random) => range(20).map(() => Number(random() < 0.5)),
  change(bits, random) {
    const flipped = Math.floor(random() * bits.length);
    return bits.with(flipped, 1 - bits[flipped]);
  },
  metrics: (bits) => ({ a: ones(bits.slice(0, 8)), b: ones(bits.slice(8)) }),
  score(bits) {
    const { a, b } = TRAP.metrics(bits);
    return 0.75 * (a === 0 ? 1 : (0.6 * (a - 1)) / 7) + (0.25 * b) / 12;
  },
};

export const LANDSCAPES = [
  landscape('two hills', { ...CUBE, score: twoHills }),
  landscape('trap', TRAP),
  landscape('narrow peak', { ...CUBE, score: narrowPeak }),
  landscape('smooth', { ...CUBE, score: (point) => hill(point, 0.8, 0.5) }),
  landscape('two hills, wrong features', { ...CUBE, score: twoHills, metrics: ([, , a, b]) => ({ a, b }) }),
];
