import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { frontOf } from '../../core/run/front';
import { scoreAssertions, testIn } from '../../core/scorers/assertions';
import { scoreFields } from '../../core/scorers/fields';
import { countsOf, macroF1, weighedScore } from '../../core/scorers/macro-f1';
import { scoreCalls } from '../../core/scorers/tool-calls';
import { compareMeasure } from '../../core/statistics/held';
import { compareStatistic } from '../../core/statistics/resampling';

const call = (name, given) => ({ name, arguments: given });

test.each([
  [call('a', { x: 1, y: 2 }), call('a', { y: 2, x: 1 }), 1],
  [call('a', { x: 1, y: null }), { function: call('a', '{"x": 1}') }, 1],
  [call('a', { x: 2 }), call('a', { x: 1 }), 0],
  [call('a', { x: 1, y: 2 }), call('a', { x: 1 }), 0],
  [call('a', { x: 1 }), 'a', 1],
  [call('b', {}), 'a', 0],
  [[call('a', { x: 1 }), call('a', { x: 2 })], [{ name: 'a' }, call('a', { x: 1 })], 1],
  [[call('a', {}), call('a', {})], call('a', {}), 0],
  ['Hello.', 'none', 1],
  [call('a', {}), [], 0],
])('the calls %j against %j score %d', (made, expected, score) => {
  expect(scoreCalls(JSON.stringify(made), expected).score).toBe(score);
});

test('text that looks like a call is none, from a model that could have called', () => {
  expect(scoreCalls(JSON.stringify(call('a', {})), 'a', true)).toMatchObject({
    score: 0,
    measures: { toolName: 0 },
  });
});

test('fields are scored one by one, and an invented one counts against the reply', () => {
  const expected = { name: 'Ann Lee', total: 12.5, zip: '007', note: null, to: { city: 'Oslo' } };
  const reply = 'Here: {"name": "ann  lee", "total": "12.50", "zip": 7, "to": {"city": "Oslo"}, "tip": 1}';
  expect(scoreFields(reply, expected)).toEqual({
    score: 1 - 2 / 6,
    feedback: 'zip is 7, and should be "007".\ntip is 1, and should be null.',
    measures: { 'field.name': 1, 'field.total': 1, 'field.zip': 0, 'field.note': 1, 'field.to.city': 1 },
  });
  expect(scoreFields('No idea.', expected).score).toBe(0);
});

test.each([
  ['equals', 'Paris', 'Paris', 'paris'],
  ['equals', { a: 1 }, '{ "a": 1 }', '{"a": 2}'],
  ['contains', 'Par', 'In Paris', 'in paris'],
  ['icontains', 'PAR', 'in paris', 'Rome'],
  ['not-contains', 'sorry', 'Paris', 'I am sorry'],
  ['contains-all', 'a, b', 'b a', 'a'],
  ['icontains-any', ['X', 'Y'], 'y', 'z'],
  ['starts-with', 'Yes', 'Yes, it is', 'So: Yes'],
  ['regex', '^\\d+$', '42', '42 apples'],
  ['is-json', undefined, '[1]', 'Here: [1]'],
  [
    'is-json',
    { type: 'object', required: ['a'], properties: { a: { type: 'number' } } },
    '{"a": 1}',
    '{"a": "1"}',
  ],
  ['contains-json', undefined, 'Here: {"a": 1}', '42'],
  ['levenshtein', 'kitten', 'sitting', 'a very different word'],
])('the assertion %s %j passes %j and fails %j', (type, value, right, wrong) => {
  const asserted = testIn({ assert: [{ type, value }] });
  expect([right, wrong].map((output) => scoreAssertions(output, asserted, new Map()).score)).toEqual([1, 0]);
});

describe('macro-F1', () => {
  const truths = range(100).map((index) => (index < 90 ? 'common' : 'rare'));
  const predicted = (say) => truths.map((truth, index) => ({ truth, said: say(truth, index) }));

  test('gives little for always naming the common label', () => {
    expect(macroF1(predicted(() => 'common'))).toBeCloseTo(180 / 190 / 2);
    expect(macroF1(predicted((truth) => truth))).toBe(1);
  });

  test("weighs an error by its labels' rarity", () => {
    const counts = countsOf([...truths, ...range(90).map(() => 'usual')]);
    expect(weighedScore({ truth: 'rare', said: 'common' }, counts)).toBeCloseTo(0);
    expect(weighedScore({ truth: 'usual', said: 'common' }, counts)).toBeCloseTo(0.8);
  });

  test('is confirmed at about its level where nothing differs, and where the rare label is learned', () => {
    const random = seededRandom(1);
    const guessing = (skill) => predicted((truth) => (random() < skill ? truth : 'common'));
    const pOf = (before, after) =>
      compareStatistic(
        before.map((each, at) => ({ before: each, after: after[at] })),
        macroF1,
        200,
        random,
      ).p;
    expect(range(40).filter(() => pOf(guessing(0.5), guessing(0.5)) <= 0.1).length).toBeLessThanOrEqual(7);
    expect(pOf(guessing(0), guessing(1))).toBeLessThan(0.01);
  });
});

test.each([
  ['safety', 0, [1, 1], [1, 0], 1, false],
  ['safety', 0, [1, 1], [1, 0], 3, true],
  ['safety', 0.1, [1, 1], [1, 0], 3, false],
  ['cost', 0.2, [10, 11], [10, 11], 0, false],
  ['cost', 0.2, [10, 13], [10, 13], 0, true],
])(
  '%s with tolerance %d, where most rows are %j and some %j (%d), is worse: %s',
  (name, tolerance, usual, odd, count, isWorse) => {
    const pairs = range(40)
      .map((row) => (row < count ? odd : usual))
      .map(([before, after]) => ({ before, after }));
    expect(compareMeasure(name, pairs, tolerance).isWorse).toBe(isWorse);
  },
);

test('the front has the result, and the neighbours that trade one thing for another', () => {
  const edit = (id, outcome, effect, cost) => ({
    id,
    outcome,
    effect,
    interval: [effect / 2, 1],
    measures: { cost },
  });
  const edits = [
    edit('cheap', 'committed', 0.2, 0),
    edit('dear', 'committed', 0.1, 0.3),
    edit('dearer', 'rejected', 0.3, 1),
    edit('beaten', 'rejected', 0.05, 2),
  ];
  expect(frontOf(edits, ['cost'])).toEqual([
    { added: [], removed: ['dear'], gain: 0.2, measures: { cost: 0 } },
    { added: [], removed: [], gain: 0.3, measures: { cost: 0.3 } },
    { added: ['dearer'], removed: [], gain: 0.6, measures: { cost: 1.3 } },
  ]);
});
