import fc from 'fast-check';
import { range } from '../../core/collections';
import { placeTasks, tasksBySplit } from '../../core/tasks/splits';

const RATIOS = { train: 0.5, validation: 0.25, test: 0.25 };
const tasksOf = (numbers) =>
  numbers.map((number) => ({ identity: `t${number}`, expected: `label ${number % 5}`, meta: {} }));
const numbers = fc.array(fc.nat(200), { maxLength: 100 });

test('a task keeps its split, whatever the later seed, ratios and rows', () => {
  fc.assert(
    fc.property(numbers, numbers, fc.integer(), (first, added, seed) => {
      const known = placeTasks(tasksOf(first), new Map(), RATIOS, 0).splits;
      const { splits } = placeTasks(
        tasksOf([...added, ...first]),
        known,
        { train: 0.1, validation: 0, test: 0.9 },
        seed,
      );
      expect([...known].filter(([identity, split]) => splits.get(identity) !== split)).toEqual([]);
    }),
  );
});

test('the order of the rows changes nothing, and the seed does', () => {
  const place = (order, seed) => placeTasks(tasksOf(order), new Map(), RATIOS, seed).splits;
  expect(place(range(100).reverse(), 1)).toEqual(place(range(100), 1));
  expect(place(range(100), 2)).not.toEqual(place(range(100), 1));
});

test('each label is spread over the splits, and a repeated test row counts once', () => {
  const tasks = tasksOf([...range(100), ...range(100)]);
  const lists = tasksBySplit(tasks, placeTasks(tasks, new Map(), RATIOS, 3).splits, 3);
  expect(
    range(5).map((label) => lists.test.filter(({ expected }) => expected === `label ${label}`).length),
  ).toEqual([5, 5, 5, 5, 5]);
});

test("a row in both the user's training and test files is a training row", () => {
  const tasks = ['test', 'train'].map((split) => ({ identity: 'same', split }));
  expect(placeTasks(tasks, new Map(), RATIOS, 0)).toEqual({
    splits: new Map([['same', 'train']]),
    overruled: 1,
  });
});
