import fc from 'fast-check';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { analyseLook, isConfirmed, whyUnconfirmed } from '../../core/statistics/confirmation';
import { charged, leastChargedFirst, rowsOfLook, testsOf } from '../../core/statistics/looks';
import { fewestRowsToMatch, nonInferiorityP } from '../../core/statistics/non-inferiority';
import { shortfall } from '../../core/statistics/requirements';

const PAIRS = {
  wins: { before: 0, after: 1 },
  losses: { before: 1, after: 0 },
  ties: { before: 1, after: 1 },
};
const rowsOf = (counts, fresh) =>
  Object.entries(counts).flatMap(([kind, count]) => range(count).map(() => ({ ...PAIRS[kind], fresh })));
const secondLook = (fresh, used, terms) =>
  analyseLook(
    [...rowsOf(fresh, true), ...rowsOf(used, false)],
    { look: 2, level: 2, isFresh: (row) => row.fresh, ...terms },
    seededRandom(1),
  );

test('whatever rows each look takes, the levels that one row meets add up to at most 5%', () => {
  fc.assert(
    fc.property(
      fc.array(fc.subarray(range(30).map(String), { minLength: 1 }), { maxLength: 40 }),
      (looks) => {
        let charges = new Map();
        const met = new Map();
        for (const identities of looks) {
          const look = rowsOfLook(identities, charges);
          for (const { rows, alpha } of testsOf(identities, (row) => look.fresh.includes(row), look.level))
            for (const row of rows) met.set(row, (met.get(row) ?? 0) + alpha);
          charges = charged(charges, look);
        }
        expect(Math.max(0, ...met.values())).toBeLessThanOrEqual(0.05);
      },
    ),
  );
});

test('rows that no look has used get the full level, however many looks the library has had', () => {
  const charges = new Map([['old', 20]]);
  expect(rowsOfLook(['new'], charges).level).toBe(1);
  expect(rowsOfLook(['new', 'old'], charges)).toEqual({ level: 21, fresh: ['new'], used: ['old'] });
  expect(leastChargedFirst([{ identity: 'old' }, { identity: 'new' }], charges)[0].identity).toBe('new');
});

test('a fix that shows on the fresh rows is confirmed, although all rows together would not reach their level', () => {
  const test = secondLook({ wins: 6, ties: 4 }, { ties: 50 });
  expect(test).toMatchObject({ rows: 'fresh', tasks: 10, alpha: 0.04, other: { tasks: 60, alpha: 0.005 } });
  expect([isConfirmed(test), test.other.p > test.other.alpha]).toEqual([true, true]);
});

test('a gain that only all rows together can show is confirmed at their level', () => {
  const test = secondLook({ wins: 2, ties: 8 }, { wins: 10, ties: 40 });
  expect([test.rows, test.tasks, test.alpha, isConfirmed(test)]).toEqual(['all', 60, 0.005, true]);
});

test('a gain on fresh rows that the earlier rows pay for is not confirmed', () => {
  const test = secondLook({ wins: 8 }, { losses: 9, ties: 41 });
  expect([isConfirmed(test), test.rowsNeeded]).toEqual([false, undefined]);
  expect(whyUnconfirmed(test)).toContain('loses on the earlier');
});

test('too few fresh rows to confirm anything get no test of their own', () => {
  expect(secondLook({ wins: 4 }, { ties: 50 })).toMatchObject({ tasks: 54, alpha: 0.005, rows: undefined });
});

test('a match takes as many agreeing rows as is said beforehand', () => {
  const rows = fewestRowsToMatch(0.05, 0.04);
  const matches = (ties) => isConfirmed(secondLook({ ties }, {}, { margin: 0.05 }));
  expect([rows, matches(rows - 1), matches(rows)]).toEqual([59, false, true]);
});

test.each([
  [60, 0],
  [150, 0.05],
  [400, 0.15],
])(
  'on %d rows, with wins at %d, a model that is worse by the margin is seldom said to match',
  (rows, wins) => {
    const random = seededRandom('match', rows);
    const difference = (draw) => (draw < wins ? 1 : draw < 2 * wins + 0.05 ? -1 : 0);
    const matched = range(3000).filter(
      () =>
        nonInferiorityP(
          range(rows).map(() => difference(random())),
          0.05,
        ) <= 0.04,
    );
    expect(matched.length / 3000).toBeLessThan(0.055);
    expect(matched.length).toBeGreaterThan(30);
  },
);

test.each([
  ['no-worse', { gain: -0.02, pWorse: 0.3 }, undefined, undefined],
  ['no-worse', { gain: -0.02, pWorse: 0.01 }, undefined, 'beyond chance'],
  ['no-worse', { gain: -0.02, pWorse: 0.01 }, 0.03, undefined],
  ['no-worse', { gain: -1, pWorse: 0.06 }, undefined, 'more than 0.05'],
  ['no-worse', { gain: 0.5, complete: false }, undefined, 'budget'],
  ['none-broken', { gain: 0.5, broken: [1] }, undefined, '1 task'],
  ['better', { gain: 0.1, p: 0.2 }, undefined, 'no gain'],
  ['better', { gain: 0.1, p: 0.05 }, undefined, undefined],
])('--require %s on %j', (requirement, found, tolerance, expected) => {
  const reason = shortfall({ p: 1, pWorse: 1, broken: [], complete: true, ...found }, requirement, tolerance);
  expect(reason ?? 'it passes').toContain(expected ?? 'it passes');
});
