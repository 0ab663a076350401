import { sum } from 'es-toolkit/math';
import fc from 'fast-check';
import { FractalOrchestrator, GenesisLedger, GenomeBreeder, PopulationManager } from '../../client';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { fitnessOf, meritsOf } from '../../methods/population/fitness';
import { seating } from '../../methods/population/generation';
import { byRank } from '../../methods/population/genome';
import { scratchFolder } from '../support/cleanup';

const founders = (count, options) => {
  const breeder = new GenomeBreeder(options);
  return range(count).map(() => breeder.found('Answer.', 'hook').genome);
};
const uniform = (value) => ({
  traits: Object.fromEntries(range(8).map((trait) => [`t${trait}`, value])),
  expertise: [`${value}`],
  baseModel: `${value}`,
  promptTemplate: `${value}`,
});
const GRAVE = JSON.stringify({ point: 'Is it secure?', topic: 'Security', severity: 0.8, complexity: 0.6 });

/** Its debaters never agree, unless `replies` says otherwise. */
function quarrel(options, replies = {}) {
  const turns = [];
  const ask = async (turn) => {
    turns.push(turn);
    return (
      replies[turn.speech]?.(turn) ?? { critique: GRAVE, vote: '1' }[turn.speech] ?? `answer${turn.genome.id}`
    );
  };
  return { turns, orchestrator: new FractalOrchestrator({ ask, triggers: [], ...options }) };
}

test.each([
  [{ crossover: 'single-point' }, 1],
  [{ crossover: 'multi-point', crossoverPoints: 3 }, 3],
])('%j changes parent %i times', (options, changes) => {
  for (const seed of range(30)) {
    const { traits, expertise, baseModel, promptTemplate } = new GenomeBreeder({
      ...options,
      seed,
    }).crossover(uniform(0), uniform(1));
    const genes = [...Object.values(traits), expertise[0], baseModel, promptTemplate].map(Number);
    expect(genes.filter((gene, at) => at > 0 && gene !== genes[at - 1])).toHaveLength(changes);
  }
});

test('breeding is seeded, changes no parent, and keeps traits within 0 and 1', () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const parents = founders(2, { seed });
      const before = JSON.stringify(parents);
      const [child, twin] = range(2).map(
        () =>
          new GenomeBreeder({ seed: `${seed}'`, mutationRate: 1, mutationStrength: 2 }).breed(parents).genome,
      );
      expect([child, JSON.stringify(parents)]).toEqual([twin, before]);
      expect(child).toMatchObject({ generation: 1, parents: parents.map(({ id }) => id), debates: 0 });
      expect(Object.values(child.traits).filter((value) => value < 0 || value > 1)).toEqual([]);
    }),
  );
});

test('a mutated trait moves by a Gaussian step of the given strength', () => {
  const breeder = new GenomeBreeder({ mutationRate: 1, mutationStrength: 0.1 });
  const steps = range(500).flatMap(() =>
    Object.values(breeder.mutate(uniform(0.5)).traits).map((value) => value - 0.5),
  );
  expect(Math.sqrt(sum(steps.map((step) => step ** 2)) / steps.length)).toBeCloseTo(0.1, 2);
  expect(steps.filter((step) => Math.abs(step) < 0.105).length / steps.length).toBeCloseTo(0.7, 1);
});

test.each([
  ['elite', 1],
  ['tournament', 1 - 0.75 ** 4],
  ['roulette', 0.4],
  ['none', 0.25],
])('%s selection takes the best of four with chance %f', (selection, chance) => {
  const genomes = founders(4).map((genome, index) => ({ ...genome, debates: 9, fitness: (4 - index) / 4 }));
  const breeder = new GenomeBreeder({ selection });
  expect(range(2000).filter(() => breeder.select(genomes, 1)[0] === genomes[0]).length / 2000).toBeCloseTo(
    chance,
    1,
  );
});

test('an untested child, or one lucky debate, does not outrank a proven parent', () => {
  const [parent, lucky, child] = founders(3);
  const ranked = byRank([
    child,
    { ...lucky, debates: 1, fitness: 1 },
    { ...parent, debates: 12, fitness: 0.4 },
  ]);
  expect(ranked.map(({ id }) => id)).toEqual([parent.id, lucky.id, child.id]);
});

test('everyone is seated about equally often, and never twice in one debate', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 12 }),
      fc.integer({ min: 2, max: 12 }),
      fc.nat(),
      (size, debaters, seed) => {
        const seats = seating(size, debaters, 20, seededRandom(seed));
        const counts = range(size).map((genome) => seats.flat().filter((each) => each === genome).length);
        expect(seats.filter((table) => new Set(table).size !== Math.min(size, debaters))).toEqual([]);
        expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
      },
    ),
  );
});

test('the debater who is right beats the one who persuades everybody', async () => {
  const [right, wrong] = founders(2);
  const { orchestrator } = quarrel(
    { maxDepth: 0 },
    {
      propose: ({ genome }) => (genome.id === right.id ? 'four' : 'five'),
      critique: ({ facts }) => JSON.stringify({ point: 'No.', severity: Number(facts.target === 'four') }),
      revise: () => 'five',
    },
  );
  const fitnesses = async (score) => {
    const transcript = await orchestrator.debate('2 + 2?', [right, wrong], { score });
    return transcript.seats.map((seat) => Number(fitnessOf(meritsOf(seat, transcript), 1).toFixed(6)));
  };
  expect(await fitnesses((answer) => Number(answer === 'four'))).toEqual([0.6, 0.2]);
  expect(await fitnesses()).toEqual([0.2, 1]);
});

test('a grave and complex point goes to specialists, two deep, and the parent hears what they conclude', async () => {
  const { turns, orchestrator } = quarrel({});
  const {
    children: [child],
    spent,
  } = await orchestrator.debate('Which design?', founders(3));
  expect([child.depth, child.children[0].depth, child.children[0].children]).toEqual([1, 2, []]);
  expect(child.seats.map(({ genome }) => genome.expertise[0])).toEqual(['security', 'security']);
  expect(turns.findLast(({ speech }) => speech === 'revise').text).toContain(child.answer);
  expect(spent.calls).toBe(turns.length);
});

test.each([{ maxDepth: 0 }, { minComplexity: 0.61 }, { spawnThreshold: 0.81 }, { calls: 19 }])(
  'with %j there is no sub-debate',
  async (options) => {
    expect((await quarrel(options).orchestrator.debate('Which?', founders(3))).children).toEqual([]);
  },
);

test('a debate never passes its calls, and one that is out of time ends on the answers that it has', async () => {
  for (const calls of range(45, 3)) {
    const { turns, orchestrator } = quarrel({ calls, triggers: ['stagnation'] });
    expect((await orchestrator.debate('Which?', founders(3))).answer).toMatch(/^answer/);
    expect(turns.length).toBeLessThanOrEqual(calls);
  }
  const slow = new FractalOrchestrator({
    seconds: 0.001,
    ask: ({ genome }) => new Promise((done) => setTimeout(done, 5, genome.id)),
  });
  expect(await slow.debate('Which?', founders(3))).toMatchObject({ wasCut: true, spent: { calls: 3 } });
});

test.each([
  ['stagnation', {}],
  ['novelty', { revise: ({ facts }) => facts.answers[0].answer }],
  ['synergy', { revise: ({ facts }) => facts.answers[0].answer }],
  ['performance', { revise: ({ facts }) => facts.answers[0].answer }],
])('%s, and only that, brings a new debater to the table', async (trigger, replies) => {
  const genomes = founders(3).map((genome) => ({ ...genome, fitness: 0.9, debates: 9 }));
  const origins = async (given) => {
    const { events, seats } = await quarrel({ maxDepth: 0, triggers: [trigger] }, given).orchestrator.debate(
      'Which?',
      genomes,
    );
    return [seats.length, ...events.flatMap(({ origin }) => origin ?? [])];
  };
  expect(await origins(replies)).toEqual([4, trigger]);
  expect(await origins(replies.revise ? {} : { revise: () => 'agreed' })).toEqual([3]);
});

test('a population is replayed from its ledger, as it is and as it was', async () => {
  const where = { home: scratchFolder(), library: 'bred' };
  const manager = new PopulationManager({
    size: 4,
    ledger: new GenesisLedger(where),
    rewritePrompt: async () => 'Rewritten.',
  });
  const first = await manager.found('Answer.');
  const rated = await manager.rate([await quarrel({}).orchestrator.debate('Which?', first.genomes)]);
  expect(Math.round(sum(rated.genomes.slice(0, 4).map(({ elo }) => elo)))).toBe(6000);
  expect((await manager.champion()).elo).toBeGreaterThan(1500);
  const next = await manager.evolve();
  expect([next.generation, next.genomes.length, next.genomes.at(-1).promptTemplate]).toEqual([
    1,
    4,
    'Rewritten.',
  ]);
  const ledger = new GenesisLedger(where);
  expect([await ledger.replay(), await ledger.replay(4), (await ledger.verify()).ok]).toEqual([
    next,
    first,
    true,
  ]);
  expect((await manager.cull(1)).genomes).toEqual([await manager.champion()]);
});

test('where every revision is reworded, the vote decides who has won', async () => {
  const { orchestrator } = quarrel(
    { maxDepth: 0 },
    { revise: ({ genome }) => `reworded${genome.id}`, vote: () => '2' },
  );
  const transcript = await orchestrator.debate('Which?', founders(3));
  expect(transcript.seats.map((seat) => meritsOf(seat, transcript).win)).toEqual([0, 1, 0]);
});
