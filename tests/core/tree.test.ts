import fc from 'fast-check';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { draftFrom } from '../../methods/tree/edits';
import { chooseMove } from '../../methods/tree/policy';
import { scoreByReview } from '../../methods/tree/review';
import { addMark, emptyTree, ranked, remembered } from '../../methods/tree/tree';

const SETTINGS = { direction: 'maximize', drafts: 5, debugChance: 0.5, debugDepth: 3 };
const AS_MODEL = { prose: true, maxChars: 1000 };
const edit = (old, now) => `<<<<<<< SEARCH\n${old}\n=======\n${now}\n>>>>>>> REPLACE\n`;

test('the policy drafts five, repairs each bug once and at most three deep, and improves only the best', () => {
  const scores = fc.array(fc.option(fc.integer({ min: -9, max: 9 }), { freq: 2 }), {
    minLength: 150,
    maxLength: 200,
  });
  fc.assert(
    fc.property(scores, fc.constantFrom('maximize', 'minimize'), fc.nat(7), (results, direction, slots) => {
      const [tree, growing, all] = [emptyTree(), [], []];
      for (const [number, score] of results.entries()) {
        const move = chooseMove(tree, growing, { ...SETTINGS, direction }, seededRandom(number));
        const good = all.filter((node) => node.score !== null).map((node) => node.score);
        const parent = all.find((node) => node.number === move.parent);
        const isAllowed = {
          draft: number < 5 || good.length === 0,
          debug:
            parent?.score === null &&
            move.repairs === parent.repairs + 1 &&
            move.repairs <= 3 &&
            ![...all, ...growing].some((node) => node.parent === parent.number),
          improve: parent?.score === Math[direction.slice(0, 3)](...good),
        }[move.stage];
        expect([move, isAllowed && (number >= 5 || move.stage === 'draft')]).toEqual([move, true]);
        growing.push({ ...move, number, score });
        if (growing.length <= slots) continue;
        all.push(growing.shift());
        addMark(tree, all.at(-1), direction);
      }
      expect(tree.marks.length).toBeLessThan(100);
      expect(remembered(tree, direction).length).toBeLessThanOrEqual(11);
    }),
    { numRuns: 15 },
  );
});

test('with a bug to repair, half of the moves repair it, and a tie goes to the earlier node', () => {
  const tree = emptyTree();
  for (const [number, score] of [1, null, 1, 0, 0].entries())
    addMark(tree, { number, score, stage: 'draft', parent: null, repairs: 0 }, 'maximize');
  const repairs = range(1000).filter(
    (seed) => chooseMove(tree, [], SETTINGS, seededRandom(seed)).stage === 'debug',
  );
  expect(Math.round(repairs.length / 100)).toBe(5);
  expect(ranked(tree, 'maximize')[0].number).toBe(0);
});

describe.each([
  ['# ', ''],
  ['// ', ''],
  ['! ', ''],
  ['<!-- ', ' -->'],
  ['(* ', ' *)'],
  ['-- ', ''],
])('markers after %j', (open, close) => {
  const [start, end] = ['START', 'END'].map((word) => `${open}EVOLVE-BLOCK-${word}${close}`);
  const program = ['x = 1', start, 'x = 1', end, 'check(x)', start, 'y = 1', end, ''].join('\n');
  const rewrite = (text) => draftFrom(`A plan.\n\`\`\`python\n${text}\`\`\``, program, AS_MODEL);

  test('let each block change, by an edit or a rewrite', () => {
    const code = program.replace(`${start}\nx = 1`, `${start}\nx = 2`).replace('y = 1', 'y = 2');
    expect(
      draftFrom(`A plan.\n${edit('x = 1', 'x = 2')}${edit('y = 1', 'y = 2')}`, program, AS_MODEL),
    ).toEqual({ plan: 'A plan.', code });
    expect(rewrite(code.replace('check(x)', '\ncheck(x)  '))).toEqual({ plan: 'A plan.', code });
  });

  test('freeze everything else', () => {
    const replies = [
      draftFrom(edit('check(x)', 'pass'), program, AS_MODEL),
      draftFrom(edit('y = 1', `${end}\nz = 1\n${start}`), program, AS_MODEL),
      ...[
        `${program}cheat()\n`,
        program.replace('check', '  check'),
        program.replace(end, ''),
        'y = 2\n',
      ].map(rewrite),
    ];
    expect(replies.map(({ refused }) => refused)).toEqual(Array(6).fill('frozen'));
  });
});

test.each([
  [edit('a = 1', 'a = 2') + edit('missing', 'b'), 'malformed'],
  [edit('= 1', '= 2'), 'malformed'],
  ['<<<<<<< SEARCH\na = 1\n=======\na = 2', 'truncated'],
  ['```python\na = 2', 'truncated'],
  ['<think>so', 'truncated'],
  ['Only words.', 'malformed'],
  [edit('a = 1', 'a = 1'), 'unchanged'],
  [`\`\`\`\n${'a'.repeat(1001)}\n\`\`\``, 'oversized'],
])('%j is refused as %s', (reply, refused) => {
  expect(draftFrom(reply, 'a = 1\n', AS_MODEL)).toMatchObject({ refused });
});

test('a program keeps its line endings, and the longest block is the program', () => {
  expect(draftFrom(edit('a = 1', 'a = 2'), 'a = 1\r\nb = 1\r\n', AS_MODEL).code).toBe('a = 2\r\nb = 1\r\n');
  expect(draftFrom('Run\n```sh\nls\n```\nwith\n```py\nprint(12)\n```\n', '', AS_MODEL).code).toBe(
    'print(12)\n',
  );
});

test.each([
  [{ metric: 3 }, 'score 3', 3],
  [{ metric: 0.9123 }, 'fold 1\naccuracy: 0.912345', 0.912345],
  [{ metric: 29431.52 }, 'RMSE: 29,431.52', 29431.52],
  [{ metric: 0.5 }, 'accuracy: 50%', 0.5],
  [{ metric: 0.99 }, 'accuracy: 0.5', null],
  [{ metric: 0.5, lower_is_better: true }, 'error: 0.5', null],
  [{ metric: 0.5, is_bug: true }, '0.5', null],
  [{ metric: null }, 'nan', null],
])('the review %j of %j scores %p', (review, output, score) => {
  expect(scoreByReview(review, output, 'maximize').score).toBe(score);
});
