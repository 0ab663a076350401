import fc from 'fast-check';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { InMemorySearch } from '../../core/search/in-memory';
import { cellOf, outlineOfArchive } from '../../methods/tree/archive';
import { checkFeatures } from '../../methods/tree/client/plan';
import { archiveSchema, archiveSettingsOf } from '../../methods/tree/config';
import { featuresOf } from '../../methods/tree/features';
import { chooseElite, chooseInspirations } from '../../methods/tree/policy';
import { writingPrompt } from '../../methods/tree/prompts';
import { growTree, newGrowing } from '../../methods/tree/search';
import { treeSummary } from '../../methods/tree/summary';
import { addMark, emptyTree, ranked } from '../../methods/tree/tree';

const settingsOf = (config) => archiveSettingsOf(archiveSchema.parse(config));
const ONE_AXIS = { features: [{ metric: 'x', range: [0, 4] }], bins: 4, islands: 1 };

/** Each node is `[score, x, island]`, and they are numbered from 1. */
function treeOf(config, nodes, direction = 'maximize') {
  const tree = emptyTree(settingsOf(config));
  for (const [index, [score, x, island = 0]] of nodes.entries()) {
    const mark = { number: index + 1, parent: null, stage: 'draft', repairs: 0, code: '' };
    addMark(tree, { ...mark, score, island, features: [x] }, direction);
  }
  return tree;
}

const holders = ({ archive }, island = 0) =>
  archive.elites
    .filter((elite) => elite.island === island)
    .map(({ node }) => node)
    .sort();

describe('the grid', () => {
  const NODES = [
    [1, 0.5],
    [2, 0.9],
    [2, 0.1],
    [0, 3.5],
    [null, 2],
    [-1, 99],
  ];

  test.each([
    ['maximize', [2, 4]],
    ['minimize', [1, 6]],
  ])('to %s, a cell keeps its first best node, and no buggy one', (direction, kept) => {
    expect(holders(treeOf(ONE_AXIS, NODES, direction))).toEqual(kept);
  });

  test('with no range it spans the values so far, and elites that come to share a cell compete', () => {
    const config = { features: ['x'], bins: 2, islands: 1 };
    const nodes = [
      [1, 0],
      [2, 1],
      [0, 10],
    ];
    expect(holders(treeOf(config, nodes.slice(0, 2)))).toEqual([1, 2]);
    expect(holders(treeOf(config, nodes))).toEqual([2, 3]);
  });

  test('nodes that stopped before a metric was measured share one cell, and displace no other', () => {
    expect(
      holders(
        treeOf(ONE_AXIS, [
          [1, 0],
          [5, null],
          [6, null],
        ]),
      ),
    ).toEqual([1, 3]);
  });

  test('an island keeps to itself until its best moves one step round the ring', () => {
    const config = { ...ONE_AXIS, islands: 3, migrateEvery: 3 };
    const nodes = [
      [5, 0, 0],
      [1, 0, 1],
      [2, 3, 0],
    ];
    const islandsAfter = (count) =>
      range(3).map((each) => holders(treeOf(config, nodes.slice(0, count)), each));
    expect(islandsAfter(2)).toEqual([[1], [2], []]);
    expect(islandsAfter(3)).toEqual([[1, 3], [1], [2]]);
  });

  test('whatever is added, it holds the best node, one elite to a cell, and no text', () => {
    const number = fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }));
    fc.assert(
      fc.property(fc.array(fc.tuple(number, number, fc.nat(1)), { maxLength: 60, size: 'max' }), (nodes) => {
        const tree = treeOf({ features: ['x'], bins: 3, migrateEvery: 7 }, nodes);
        const { archive } = tree;
        const cells = archive.elites.map(({ island, features }) => `${island}/${cellOf(archive, features)}`);
        expect(new Set(cells).size).toBe(cells.length);
        expect(cells.join(' ')).toMatch(/^([01]\/(-1|[012]) ?)*$/);
        expect(JSON.stringify(archive)).not.toMatch(/[:,[]"[^"]*"[,\]}]/);
        const [best] = ranked(tree, 'maximize');
        expect(archive.elites.some(({ node }) => node === best?.number)).toBe(best !== undefined);
      }),
    );
  });
});

describe('selection', () => {
  const tree = treeOf({ ...ONE_AXIS, islands: 2 }, [
    [9, 0],
    [1, 1],
    [3, 2],
    [2, 3],
    [8, 2, 1],
  ]);
  const chosen = (from) => new Set(range(300).map((seed) => chooseElite(from, [], seededRandom(seed))?.node));

  test('any elite may be a parent, but none is straight after a new best', () => {
    expect(chosen(tree)).toEqual(new Set([undefined, 1, 2, 3, 4, 5]));
    expect(chosen({ ...tree, sinceBest: 0 })).toEqual(new Set([undefined]));
  });

  test("inspirations are from the island's other cells, the best first", () => {
    const choose = (inspirations) =>
      chooseInspirations(
        tree.archive,
        { parent: 1, island: 0 },
        { inspirations, direction: 'maximize' },
        seededRandom(1),
      );
    expect([choose(0), choose(1), choose(8).sort()]).toEqual([[], [3], [2, 3, 4]]);
  });

  test('a prompt shows each inspiration, cut short if it is long', () => {
    const inspirations = [
      { number: 3, score: 7, plan: 'Sort.', features: { x: 2 }, code: 'y'.repeat(50_000) },
    ];
    const request = { stage: 'improve', base: 'mine', memory: [], tried: [], inspirations };
    const { user } = writingPrompt({ goal: 'Win.', direction: 'maximize' }, request);
    expect(user).toContain('<inspiration>\nAttempt 3 scored 7, x 2\nPlan: Sort.\nyyy');
    expect(user.length).toBeLessThan(6000);
  });
});

describe('a whole search', () => {
  /** A program is a whole number from 0 to 7 that moves by one. The score falls from 5 at 0, and is 9 at 7. */
  async function search({ archive, direction = 'maximize', slots = 1, nodes = 200, wait }) {
    const sign = direction === 'maximize' ? 1 : -1;
    const [marks, plans] = [[], []];
    async function growNode({ plan }) {
      await wait?.();
      const { place } = plan;
      const from = marks.find(({ number }) => number === place.parent)?.code ?? 0;
      const x = Math.min(7, Math.max(0, from + (seededRandom(place.number)() < 0.5 ? -1 : 1)));
      const score = sign * (x === 7 ? 9 : 5 - x);
      plans.push(plan);
      marks.push({ ...place, code: x, score, ...(archive && { features: featuresOf(archive, '', { x }) }) });
      return { marks: marks.slice(-1), settlements: [] };
    }
    const settings = { direction, drafts: 2, debugChance: 0, nodes, reviews: false, blank: '', archive };
    const tree = emptyTree(archive);
    const world = { contents: {}, settings: { seed: 1 }, slots, calls: Infinity, steps: { growNode } };
    await growTree(new InMemorySearch(world), newGrowing(settings, tree, ''));
    return { tree, marks, plans, best: sign * ranked(tree, direction)[0].score };
  }

  test.each(['maximize', 'minimize'])(
    'to %s, it crosses a valley that stops a plain tree',
    async (direction) => {
      const archive = settingsOf({ features: ['x'] });
      expect((await search({ direction, slots: 4 })).best).toBe(5);
      const { best, tree, marks } = await search({ direction, slots: 4, archive });
      expect(best).toBe(9);

      const rebuilt = emptyTree(archive);
      for (const mark of JSON.parse(JSON.stringify(marks))) addMark(rebuilt, mark, direction);
      expect(JSON.stringify(rebuilt)).toBe(JSON.stringify(tree));
    },
  );

  test('a plain tree carries nothing of an archive', async () => {
    expect(JSON.stringify(await search({ nodes: 10 }))).not.toMatch(/archive|island|features|inspirations/);
  });

  test('in memory a step may wait for a timer, and the next is planned from its result', async () => {
    const { plans } = await search({ nodes: 4, wait: () => new Promise((resolve) => setTimeout(resolve)) });
    expect(plans.map(({ memory }) => memory)).toEqual([[], [1], [1, 2], [1, 2, 3]]);
  });
});

describe('mistakes', () => {
  test.each([
    [{ features: [] }, /at least one/],
    [{ features: ['x', { metric: 'x', range: [0, 1] }] }, /names "x" twice/],
    [{ features: [{ metric: 'x', range: [1, 1] }] }, /LOW below HIGH/],
    [{ features: ['a', 'b', 'c', 'd'] }, /has 8192 cells/],
    [{ bins: 1 }, /at least 2/],
  ])('%j is refused', (config, message) => {
    expect(archiveSchema.safeParse(config).error.issues[0].message).toMatch(message);
  });

  test('a metric needs an evaluator that can report one, and the length of the code does not', () => {
    const check = (config, evaluator) => () =>
      checkFeatures(
        {
          config: { tree: { archive: archiveSchema.parse(config) } },
          errorAt: (_, message) => new Error(message),
        },
        evaluator,
      );
    expect(check({ features: ['x'] })).toThrow(/"x" must be a metric of the evaluator, and there is none/);
    expect(check({ features: ['x'] }, { kind: 'command', io: 'text' })).toThrow(/gives only a score/);
    expect(check({})).not.toThrow();
  });

  test('a feature is warned of from the first score until some node has it', () => {
    const settings = { tree: { nodes: 9, archive: settingsOf(ONE_AXIS) } };
    const warningsAfter = (...nodes) => {
      const tree = { archive: outlineOfArchive(treeOf(ONE_AXIS, nodes).archive) };
      return treeSummary.warnings({ settings }, { tree }, {}).filter(Boolean);
    };
    expect(warningsAfter([null, null])).toEqual([]);
    expect(warningsAfter([1, null])).toEqual([expect.stringContaining('never reported "x"')]);
    expect(warningsAfter([1, null], [1, 2])).toEqual([]);
  });
});
