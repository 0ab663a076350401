import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GenesisLedger, Ratchet } from '../../client';
import { startApi } from '../support/api';
import { Project, ROOT } from '../support/project';
import { mockProvider } from '../support/provider';
import { temporalFor } from '../support/temporal';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const GRAVE = { point: 'Is it secure?', topic: 'security', severity: 1, complexity: 1 };

test('[thorough] a population is bred, persists, is served, and is tested like any artifact', async () => {
  const project = new Project();
  cpSync(join(ROOT, 'examples/debate'), project.folder, { recursive: true });
  const write = (population) =>
    project.write({
      'ratchet.yaml': {
        name: 'debate',
        method: 'population',
        data: { path: 'products.csv' },
        agent: { module: './debaters.mjs#debater' },
        scorer: 'number',
        population,
      },
    });
  write({ size: 4, generations: 2, debates: 3 });
  await temporalFor(project, { 'limit.historyCount.suggestContinueAsNew': 30 });
  const first = await project.json('run --id p1');
  expect(first).toMatchObject({
    status: 'completed',
    population: { generation: 1 },
    test: { tasks: 40, look: 1 },
  });
  expect(first.artifacts.champion.rendered).toMatch(/^- thorough [01]\.\d\d/m);
  const streamed = new Set();
  for await (const { type } of (await new Ratchet({ home: project.home }).run()).events()) streamed.add(type);
  expect([...streamed]).toEqual(
    expect.arrayContaining(
      ['spawn', 'mutation', 'crossover', 'fitness_update', 'generation_complete'].map(
        (name) => `genesis:${name}`,
      ),
    ),
  );

  const second = await project.json('run');
  const ledger = new GenesisLedger({ home: project.home, library: 'debate' });
  const [{ lives, counts, events }, replayed] = [await ledger.chronicle(), await ledger.replay()];
  expect([replayed.generation, replayed.genomes.length, counts.debate_end, counts.spawn]).toEqual([
    3,
    second.population.size,
    12,
    lives.size,
  ]);
  expect(lives.get(second.population.champion.id).fitness).toBe(second.population.champion.fitness);
  const founders = [...lives.values()].filter(({ origin }) => origin === 'founder').map(({ id }) => id);
  expect(founders).toHaveLength(4);

  write({ compare: founders.slice(0, 2) });
  expect(await project.json('run')).toMatchObject({
    promoted: false,
    test: { tasks: 40 },
    usage: { calls: 80 },
  });

  const api = await startApi(project);
  const get = async (path) => api.call('GET', `/api/genesis/${path}`);
  const child = [...lives.values()].findLast(({ parents }) => parents.length === 2);
  const { debate } = events.findLast(({ kind }) => kind === 'debate_end');
  expect((await get('stats')).json).toMatchObject({
    total_genomes: lives.size,
    total_events: events.length,
    event_counts: counts,
  });
  expect((await get('genomes?limit=999&offset=1&library=debate')).json).toMatchObject({
    limit: 200,
    total: lives.size,
    genomes: { length: lives.size - 1 },
  });
  expect((await get('genomes/top?limit=1')).json.genomes).toMatchObject([
    { genome_id: (await get('stats')).json.top_genome_id },
  ]);
  expect((await get(`genomes/${child.id}`)).json.genome).toMatchObject({
    base_model: 'hook',
    fitness_score: child.fitness,
    traits: child.traits,
    created_at: child.createdAt,
  });
  expect(
    (await get(`lineage/${child.id}?max_depth=1`)).json.lineage.map(({ genome_id }) => genome_id),
  ).toEqual([child.id, ...child.parents]);
  expect((await get(`descendants/${child.parents[1]}`)).json.descendants).toContainEqual(
    expect.objectContaining({ genome_id: child.id, depth: 1 }),
  );
  expect((await get('events?event_type=selection')).json.events.map(({ data }) => data.generation)).toEqual([
    3, 2, 1,
  ]);
  expect((await get(`tree/${debate}`)).json.tree).toMatchObject({ debate_id: debate, depth: 0 });
  expect((await get('population')).json).toMatchObject({ generation: 3, size: replayed.genomes.length });
  const statuses = (paths) => Promise.all(paths.map(async (path) => (await get(path)).status));
  expect(
    await statuses([
      'genomes?limit=0',
      'genomes?limit=x',
      'genomes?offset=-1',
      'events?event_type=x',
      'genomes/a%20b',
    ]),
  ).toEqual(Array(5).fill(400));
  expect(
    await statuses(['genomes/none', 'lineage/none', 'descendants/none', 'tree/none', 'stats?library=none']),
  ).toEqual(Array(5).fill(404));

  const { number } = events.find(({ kind }) => kind === 'fitness_update');
  const file = join(project.home, 'store/default/libraries/debate/records', String(number).padStart(10, '0'));
  writeFileSync(file, readFileSync(file, 'utf8').replace('"debates":', '"debates":1'));
  expect((await project.json('verify', { code: 1 })).problems).toEqual([
    `record ${number} of library debate does not match its hash`,
  ]);
});

test('a kill inside a depth-2 sub-debate repeats only the turn in flight, and the command prints the tree', async () => {
  const stall = latch();
  const isDeepest = ({ task }) => task.meta.debate.depth === 2 && task.meta.debate.phase === 'revise';
  const world = await hookWorld({
    async agent(request) {
      if (isDeepest(request)) await stall.opened;
      const { phase } = request.task.meta.debate;
      return {
        json: { output: { critique: GRAVE, vote: '1' }[phase] ?? `answer ${request.rolloutId.slice(0, 8)}` },
      };
    },
  });
  const project = new Project({
    'ratchet.yaml': {
      name: 'council',
      method: 'population',
      agent: world.config().agent,
      debate: { triggers: [] },
      // These are for breeding, and the command leaves them out.
      population: { generations: 3 },
      stop: { patience: 2 },
    },
  });
  const first = project.start('debate Which?');
  await until(() => world.calls.some(isDeepest));
  await first.kill();
  stall.open();
  const { stdout, code } = await project.ratchet('debate Which?');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(
      /^answer \w+\n\ncouncil-.*\n└─ Is it secure\? → .*\n {3}└─ Is it secure\? → .*\n\nCost: 28 calls/,
    ),
  ]);
  expect([world.calls.length, new Set(world.calls.map(({ rolloutId }) => rolloutId)).size]).toEqual([29, 28]);
});

test('[thorough] model debaters that garble their critiques and votes still breed, within the budget and across a pause', async () => {
  const stall = latch();
  const provider = await mockProvider(async ({ system, user }, number) => {
    if (number === 20) await stall.opened;
    if (user.includes('<failure>')) return '<proposal>Think twice.</proposal>';
    if (user.includes('Criticise the answer'))
      return ['Not JSON.', '{"severity": 7}', '{"point": "cut', JSON.stringify(GRAVE)][number % 4];
    if (user.includes('Vote for')) return ['1 or 2', '99', 'Number 1'][number % 3];
    return system.includes('Think twice.') ? 'pass' : `guess ${number}`;
  });
  const project = new Project({
    'ratchet.yaml': {
      name: 'models',
      method: 'population',
      data: { rows: rowsOf(40) },
      agent: { model: 'small', baseUrl: provider.url },
      concurrency: 2,
      budget: { calls: 200 },
      population: { size: 4, debates: 2, generations: 50, promptMutationRate: 1, models: ['large', 'huge'] },
      debate: { calls: 20, triggers: [] },
    },
  });
  await temporalFor(project);
  const run = project.json('run', { code: 3 });
  await until(() => provider.requests.length >= 20);
  const paused = project.json('pause');
  await until(async () => (await new Ratchet({ home: project.home }).list())[0].pauseReason);
  stall.open();
  await Promise.all([paused, run]);
  const result = await project.json('resume');
  expect(result).toMatchObject({
    stopReason: 'budget',
    verdict: 'confirmed',
    test: { before: 0, after: 1 },
    usage: { calls: provider.requests.length },
  });
  expect(result.usage.calls).toBeLessThanOrEqual(200);
  const named = provider.requests.map(({ system, json }) => [
    /Your base model: (\w+)/.exec(system)?.[1] ?? 'small',
    json.model,
  ]);
  expect([named.filter(([wanted, used]) => wanted !== used), new Set(named.flat()).size > 1]).toEqual([
    [],
    true,
  ]);
});

test('[thorough] an evaluation asks the model that the prompt names', async () => {
  const provider = await mockProvider(({ json }) => (json.model === 'large' ? 'pass' : 'fail'));
  const project = new Project({
    'ratchet.yaml': {
      name: 'models',
      method: 'population',
      data: { rows: rowsOf(8) },
      artifacts: { champion: { initial: 'Answer.\nYour base model: large\n' } },
      agent: { model: 'small', baseUrl: provider.url },
      population: { models: ['large'] },
    },
  });
  expect(await project.json('eval --split train')).toMatchObject({ score: 1, complete: true });
  expect(provider.requests.map(({ json }) => json.model)).toEqual(Array(6).fill('large'));
});

test.each([
  [{ population: { crossoverPoints: 3 } }, /crossoverPoints: needs "crossover: multi-point"/],
  [{ population: { size: 2, debaters: 3 } }, /only 2 genomes/],
  [{ population: { models: ['gpt-4o'] } }, /needs an agent that is a model/],
  [{ population: { compare: ['a', 'b'] } }, /has no genome "a"/],
  [{ population: { wins: 'votes' }, scorer: 'exact' }, /scorer: has no meaning where votes decide/],
  [{ search: {} }, /search: has no meaning with "method: population"/],
])('%j is refused', async (changes, message) => {
  const config = {
    method: 'population',
    data: { rows: rowsOf(8) },
    agent: { http: 'http://127.0.0.1:9/agent' },
    ...changes,
  };
  await expect(new Ratchet({ home: new Project().home }).validate(config)).rejects.toThrow(message);
});

test('[thorough] a second run breeds after the first, and a merge workflow that is lost takes no event with it', async () => {
  const stall = latch();
  const world = await hookWorld({ agent: async () => void (await stall.opened) });
  const config = {
    name: 'world',
    method: 'population',
    data: { rows: rowsOf(8) },
    agent: world.config().agent,
    confirm: false,
    population: { size: 3, generations: 2, debates: 2 },
  };
  const project = new Project({ 'ratchet.yaml': config });
  const { client } = await temporalFor(project);
  const run = project.json('run --id first');
  await until(() => world.calls.length > 0);
  project.write({ 'second.json': { ...config, population: { ...config.population, generations: 1 } } });
  const second = project.start('run second.json --id second --json');
  await until(() => second.output.stderr.includes('waiting: run first is breeding'));
  const merge = client.workflow.getHandle('default/libraries/world');
  const lost = await merge.describe();
  await merge.terminate();
  // The second run asks every second, so it is the first to reach the new merge workflow.
  await until(async () => (await merge.describe()).runId !== lost.runId);
  stall.open();
  const { population, artifacts } = await run;
  const bredOn = JSON.parse((await second.ended).stdout).population;
  const { debates, lives } = await new GenesisLedger({ home: project.home, library: 'world' }).chronicle();
  expect([debates.size, lives.size, artifacts.champion.changed]).toEqual([6, 5, true]);
  expect(bredOn.generation).toBe(population.generation + 1);
});

test("[thorough] a debate's clock counts turns that were taken in earlier attempts, and an agent that only fails ends the run", async () => {
  let fails = false;
  const world = await hookWorld({
    agent: async ({ rolloutId }) => ({
      json: fails ? { error: 'out of ink' } : await sleep(1200, { output: rolloutId }),
    }),
  });
  const project = new Project({
    'ratchet.yaml': { method: 'population', agent: world.config().agent, debate: { seconds: 3 } },
  });
  await temporalFor(project);
  expect((await project.json('debate Which? --budget calls=12')).tree).toMatchObject({
    wasCut: true,
    turns: { length: 3 },
  });
  fails = true;
  expect(await project.ratchet('debate Which?')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('out of ink'),
  });
});
