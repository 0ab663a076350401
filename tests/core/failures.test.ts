import { parse } from 'csv-parse/sync';
import { comparisonAsMarkdown } from '../../cli/output/comparison';
import { rolloutsAsCsv, tasksAsCsv } from '../../cli/output/rows';
import { NO_USAGE } from '../../core/budget/usage';
import { ReplyReader } from '../../core/results/failures';
import { sidesAmong } from '../../core/results/nearness';

const reply = (output, more) => ({
  output,
  feedback: 'Expected exactly: billing',
  agentFailed: false,
  ...more,
});
const labelled = new ReplyReader(['billing', 'Login']);
const open = new ReplyReader(undefined);

test.each([
  [reply('**login**.'), 'billing taken for Login'],
  [reply('That is for the billing team'), 'The expected answer, among other words'],
  [reply('Customer support'), 'A reply that is none of the labels'],
  [reply(' '), 'An empty reply'],
  [
    reply('', { agentFailed: true, feedback: 'The agent failed: no answer in 30 s' }),
    'The agent failed: no answer in # s',
  ],
])('%j is of the kind "%s"', (given, kind) => {
  expect(labelled.kindOf(given, 'billing')).toBe(kind);
});

test('without labels, failures whose feedback differs only in its particulars are one kind', () => {
  const kindOf = (said, due) => open.kindOf(reply(said, { feedback: `Got ${said}. Expected ${due}.` }), due);
  expect([kindOf('Paris', 'Rome'), kindOf('Oslo', 'Bern')]).toEqual(Array(2).fill('Got …. Expected ….'));
  expect(kindOf('4', '7')).toBe(kindOf('5', '9'));
});

test('the confusion matrix has a row for each expected label, and a last column for other replies', () => {
  const rows = [
    ['billing', 'billing'],
    ['Billing', 'login'],
    ['Login', 'no idea'],
    ['Login', 'login'],
  ];
  expect(
    labelled.confusionIn(rows.map(([expected, output]) => ({ expected, reply: reply(output) }))),
  ).toEqual({
    labels: ['billing', 'Login'],
    counts: [
      [1, 1, 0],
      [0, 1, 1],
    ],
  });
  expect(open.confusionIn([])).toBeNull();
});

test.each([
  [['login', 'LOGIN.', 'no idea'], 'abc', { answer: 'Login', variants: 2 }],
  [['login', 'login'], 'aa', undefined],
  [['login', 'login', 'refunds'], 'abc', undefined],
])('the replies %j of the variants %s cast doubt on a label: %j', (outputs, variants, doubt) => {
  const reader = new ReplyReader(['billing', 'Login', 'refunds']);
  const failures = outputs.map((output, at) => reply(output, { variant: variants[at] }));
  expect(reader.sharedMistake(failures, 'billing')).toEqual(doubt);
});

test('a rollout stands only for the side that it is nearer to', () => {
  const at = (start, result) => ({ distances: { start, result } });
  const rollouts = [at(1, 5), at(0, 4), at(3, 1), at(5, 1), {}];
  expect(sidesAmong(rollouts)).toEqual({ before: rollouts[1], after: rollouts[3] });
  expect(sidesAmong([at(0, 4)]).after).toBeUndefined();
});

test.each(['=1+1', '+1', '-2+3', '@SUM(A1)', '\t=1', '＝1'])(
  '%j stays text in every cell of a CSV',
  (text) => {
    const side = { output: text, feedback: text, score: 0, phase: 'search' };
    const task = {
      id: text,
      input: text,
      expected: text,
      failure: text,
      before: side,
      after: side,
      rollouts: [side],
    };
    const counts = [tasksAsCsv, rolloutsAsCsv].map((asCsv) => {
      const [, cells] = parse(asCsv({ tasks: [task] }));
      return [text, `'${text}`].map((form) => cells.filter((cell) => cell === form).length);
    });
    expect(counts).toEqual([
      [0, 8],
      [0, 5],
    ]);
  },
);

test("users' text is a code span in a pull request's summary", () => {
  const text = '`` <img src=x>\n@team | [a](b)';
  const side = { name: text, usd: 0, tokens: 0, seconds: 1, p95Seconds: 2 };
  const said = { output: text, score: 0 };
  const markdown = comparisonAsMarkdown({
    ...{ split: 'train', tasks: 1, a: 1, b: 0, gain: -1, interval: [-1, 0], usage: NO_USAGE },
    sides: { a: side, b: side },
    fixed: [],
    broken: [{ input: text, expected: text, a: said, b: said }],
  });
  const parts = markdown.split('``` `` <img src=x> @team | [a](b) ```');
  expect([parts.length, /[<@`]/.test(parts.join(''))]).toEqual([7, false]);
});

test('a reply that gc has removed is neither a failure of the agent nor a wrong label', () => {
  const removed = reply('', { removed: true });
  expect(labelled.kindOf(removed, 'billing')).toBe('A reply that is no longer stored');
  expect(labelled.confusionIn([{ expected: 'billing', reply: removed }]).counts.flat()).toEqual(
    Array(6).fill(0),
  );
});
