import fc from 'fast-check';
import { appliedWhole, inverseOf } from '../../core/artifacts/diff';
import { range } from '../../core/collections';
import { chooseExamples, labelsOf, writeExamples } from '../../core/proposer/examples';
import { CHARS_PER_TOKEN, reflectionPrompt } from '../../core/proposer/prompts';
import { seededRandom } from '../../core/random';
import { additionOf } from '../../core/search/filing';

const taskOf = (input, expected) => ({ id: input, input, expected });
const caseOf = (input, expected, output, score = 0) => ({
  task: taskOf(input, expected),
  output,
  score,
  feedback: '',
});
const REQUEST = {
  artifact: 'a',
  rules: { strategy: 'single-slot', maxChars: 1000 },
  rendered: 'Be kind.',
  others: {},
  dependants: [],
  tried: [],
  contextTokens: 4000,
};

test('the brief has the labels, what was tried, successes, and failures by kind with the first one first', () => {
  const { system, user } = reflectionPrompt({
    ...REQUEST,
    labels: ['card', 'cash'],
    evidence: [caseOf('f1', 'cash', 'card'), caseOf('f2', 'card', 'cash'), caseOf('f3', 'cash', 'card')],
    successes: [caseOf('s1', 'card', 'card', 1)],
    tried: [
      { proposal: 'Guess.', outcome: 'rejected', effect: -0.1, interval: [-0.2, -0.05] },
      { proposal: 'Shout.', outcome: 'frozen', reason: 'it is frozen' },
    ],
  });
  expect(system).toContain('Every right answer is one of: card, cash.');
  expect(user).toMatch(
    /rejected \(.0\.10* \[.0\.20*, .0\.050*\]\): Guess\.\nfrozen \(it is frozen\): Shout\./,
  );
  expect(user.match(/<\/?same-kind>|<success>|\b[fs]\d/g).join(' ')).toBe(
    '<success> s1 <same-kind> f1 f3 </same-kind> f2',
  );
});

test('the brief fits the context, with the whole text and the first failure', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1000, max: 30_000 }),
      fc.nat(150),
      fc.nat(4000),
      (contextTokens, count, size) => {
        const text = 'x'.repeat(size);
        const evidence = range(count + 1).map((n) => ({
          ...caseOf(`case${n} ${text}`, text, text, 1 / 3),
          feedback: text,
        }));
        const { system, user } = reflectionPrompt({
          ...REQUEST,
          contextTokens,
          evidence,
          successes: evidence,
          others: { b: text },
          tried: range(count).map(() => ({ proposal: text, outcome: 'rejected' })),
        });
        expect(system.length + user.length).toBeLessThanOrEqual(contextTokens * CHARS_PER_TOKEN);
        expect(user).toMatch(/^<current>\nBe kind\.\n[\s\S]*<failure>\n<input>case0 /);
      },
    ),
  );
});

test.each([
  [
    ['b', 'a', 'B', 'a'],
    ['a', 'b'],
  ],
  [
    [0, 1, 1, 0],
    ['0', '1'],
  ],
  [['a', 'b', 'c', 'a'], undefined],
  [['a', 'a', 'a', 'a'], undefined],
  [[{ a: 1 }, { a: 2 }, { a: 1 }, { a: 2 }], undefined],
  [range(40).map((n) => n % 12), undefined],
])('the labels of %j are %j', (values, labels) => {
  expect(labelsOf(values.map((value) => taskOf('', value)))).toEqual(labels);
});

describe('examples', () => {
  const choose = (given, terms = {}) =>
    chooseExamples(
      { failures: [], successes: [], spare: [], ...given },
      { most: 20, text: '', usesExpected: true, ...terms },
      seededRandom(1),
    )
      .map(({ task, answer }) => `${task.input}=${answer}`)
      .sort();
  const labels = ['a', 'b', 'c', 'd', 'e'];
  const labelled = {
    labels,
    failures: [caseOf('f1', 'a', 'b'), caseOf('f2', 'a', 'b')],
    spare: labels.map((label) => taskOf(`s${label}`, label)),
  };

  test('are up to two of each label, failures first, none that the text has, and no more than allowed', () => {
    expect(choose(labelled)).toEqual(['f1=a', 'f2=a', 'sb=b', 'sc=c', 'sd=d', 'se=e']);
    expect(choose(labelled, { text: '- "f1" → a' })).toEqual([
      'f2=a',
      'sa=a',
      'sb=b',
      'sc=c',
      'sd=d',
      'se=e',
    ]);
    expect(choose(labelled, { most: 1 })).toEqual(['f1=a']);
  });

  test("show the agent's own reasoning where it has some, and otherwise the expected answers", () => {
    const reasoning = 'There are two and then two more, so that the answer is 4';
    const given = {
      failures: [caseOf('1+2', 3, '4')],
      successes: [caseOf('2+2', 4, reasoning, 1), caseOf('1+1', 2, '2', 1)],
    };
    expect(choose(given)).toEqual([`2+2=${reasoning}`]);
    expect(choose(given, { text: '2+2' })).toEqual([]);
    expect(choose({ ...given, successes: given.successes.slice(1) })).toEqual(['1+2=3']);
  });

  test('are bare answers for a wordy agent only once it has failed often and never passed', () => {
    const failures = [1, 2, 3, 4].map((n) =>
      caseOf(`${n}+0`, n, 'Let me think about this sum for a good while. It is 9.'),
    );
    expect(choose({ failures: failures.slice(0, 1) })).toEqual([]);
    expect(choose({ failures })).toEqual(['1+0=1', '2+0=2', '3+0=3', '4+0=4']);
  });

  const EXAMPLES = [
    { task: taskOf('Lost it.\n[...] Help?'), answer: 'card' },
    { task: taskOf('- ATM'), answer: 'cash' },
  ];
  const TRANSCRIPT = 'user\nLost it. [...] Help?\nassistant\ncard\nuser\n- ATM\nassistant\ncash';
  const rulesOf = (strategy) => ({ a: { strategy, maxChars: 1000 } });

  const CASES = ['single-slot', 'append-rules'].flatMap((strategy) =>
    ['Be kind.\n', 'Be kind.\r\n\r\nSign.\r\n', ''].map((text) => [strategy, text]),
  );

  test.each(CASES)('are one edit to %s %j, and can be taken out', (strategy, text) => {
    const [head, rules] = [{ a: text }, rulesOf(strategy)];
    const diff = additionOf('a', writeExamples(EXAMPLES), head, rules);
    const { a } = appliedWhole(head, diff, rules);
    expect(a.trim()).toBe(
      `${text}\n${TRANSCRIPT}`.trim().replace(/\r?\n/g, text.includes('\r') ? '\r\n' : '\n'),
    );
    expect(appliedWhole({ a }, inverseOf(diff, { a }, rules), rules)).toEqual(head);
  });

  test.each(CASES)('stay last in %s %j, in whichever order edits land', (strategy, a) => {
    const rules = rulesOf(strategy);
    const second = 'user\n- ATM?\nassistant\ncash';
    const diffs = [TRANSCRIPT, second, 'Cite.'].map((text) => additionOf('a', text, { a }, rules));
    const linesAfter = (order) =>
      order
        .reduce((head, index) => appliedWhole(head, diffs[index], rules), { a })
        .a.split(/[\r\n]+/)
        .filter(Boolean);
    const lines = `${a}${strategy === 'append-rules' ? '- ' : ''}Cite.\n${TRANSCRIPT}\n${second}`.split(
      /[\r\n]+/,
    );
    expect([linesAfter([0, 1, 2]), linesAfter([0, 2, 1]), linesAfter([2, 0, 1])]).toEqual([
      lines,
      lines,
      lines,
    ]);
  });
});
