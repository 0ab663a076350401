import fc from 'fast-check';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { analyseLook, isConfirmed, smallestConfirmableGain } from '../../core/statistics/confirmation';
import { signFlipP } from '../../core/statistics/sign-flip';
import { addPair, chanceOfGain, EMPTY_TALLY } from '../../core/statistics/tally';
import { annealedDelta, decideSequentially } from '../../core/trial/acceptance';

const shareOf = (runs, happens) =>
  range(runs).filter((run) => happens(seededRandom('run', run))).length / runs;
const coins = (random, tasks, before, after) =>
  range(tasks).map(() => ({ before: +(random() < before), after: +(random() < after) }));

function trial(random, before, after, delta) {
  let tally = EMPTY_TALLY;
  for (const pair of coins(random, 150, before, after)) {
    tally = addPair(tally, pair.before, pair.after);
    const decision = decideSequentially({ tally, last: tally.pairs === 150, delta });
    if (decision !== 'continue') return { decision, pairs: tally.pairs };
  }
}

describe('under no effect', () => {
  test.each([10, 50, 300])(
    'the sealed test on %d pass/fail tasks confirms at most α of the time',
    (tasks) => {
      expect(
        shareOf(2000, (random) => isConfirmed(firstLook(coins(random, tasks, 0.5, 0.5), random))),
      ).toBeLessThanOrEqual(0.04);
    },
  );

  test.each([8, 40])('the sign-flip test on %d skewed, graded scores errs about α of the time', (tasks) => {
    const rate = shareOf(
      1500,
      (random) =>
        signFlipP(
          range(tasks).map(() => random() ** 3 - random() ** 3),
          random,
          199,
        ) <= 0.04,
    );
    // Three standard errors to each side.
    expect(Math.abs(rate - 0.04)).toBeLessThan(0.016);
  });

  test.each([0, 100])(
    'a trial that looks after every pair accepts little more than δ of the time, at head age %d',
    (age) => {
      const delta = annealedDelta(age);
      expect(shareOf(400, (random) => trial(random, 0.5, 0.5, delta).decision === 'accept')).toBeLessThan(
        delta + 0.06,
      );
    },
  );
});

const firstLook = (pairs, random) => analyseLook(pairs, { look: 1, level: 1, isFresh: () => true }, random);

test('p-values are exact where they can be counted', () => {
  const p = (differences) => signFlipP(differences, seededRandom(0), 1000);
  expect(p([1, 1, 1, 1, 1, 0])).toBeCloseTo(1 / 32, 9);
  expect(p([1, 1, 1, 1, -1])).toBeCloseTo(6 / 32, 9);
  expect(p([0.5, 0.3, -0.1])).toBe(2 / 8);
  expect(p([0, 0, -1])).toBe(1);
});

test.each([
  [20, 0.1, 0.9],
  [50, 0.5, 0.5],
  [200, 0.3, 0.4],
])('the interval on %d tasks covers the true gain about 95 times in 100', (tasks, before, after) => {
  const covered = shareOf(1000, (random) => {
    const [low, high] = firstLook(coins(random, tasks, before, after), random).interval;
    return low <= after - before && after - before <= high;
  });
  expect(covered).toBeGreaterThan(0.93);
});

test('the gain that validate calls confirmable is mostly confirmed', () => {
  const gain = smallestConfirmableGain(150, 0.04);
  const pair = (draw) => ({ before: +(draw < 0.05), after: +(draw > 0.95 - gain) });
  expect(
    shareOf(500, (random) =>
      isConfirmed(
        firstLook(
          range(150).map(() => pair(random())),
          random,
        ),
      ),
    ),
  ).toBeGreaterThan(0.7);
  expect(smallestConfirmableGain(4, 0.04)).toBeUndefined();
});

test.each([
  ['accept', 0.3, 0.7],
  ['reject', 0.7, 0.3],
])('a trial stops early to %s a large effect', (expected, before, after) => {
  const early = shareOf(200, (random) => {
    const { decision, pairs } = trial(random, before, after, 0.1);
    return decision === expected && pairs < 75;
  });
  expect(early).toBeGreaterThan(0.9);
});

test('P(Δ>0) is symmetric, and ignores the scale of the scores', () => {
  const score = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
  fc.assert(
    fc.property(fc.array(fc.tuple(score, score)), (pairs) => {
      const chance = (map) =>
        chanceOfGain(pairs.reduce((tally, pair) => addPair(tally, ...map(pair)), EMPTY_TALLY));
      expect(chance(([a, b]) => [a, b]) + chance(([a, b]) => [b, a])).toBeCloseTo(1, 5);
      expect(chance(([a, b]) => [a / 10, b / 10])).toBeCloseTo(
        chance(([a, b]) => [a, b]),
        5,
      );
    }),
  );
});
