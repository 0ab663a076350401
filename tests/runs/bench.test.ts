import { existsSync } from 'node:fs';
import { Ratchet } from '../../client';
import { armsOf, withOverlay } from '../../client/bench/arms';
import { reportOf } from '../../client/bench/report';
import { meanWithInterval } from '../../core/statistics/mean-interval';
import { clusterFor } from '../support/cluster';
import { Project } from '../support/project';
import { csvOf, hookWorld, rowsOf } from '../support/world';

const ROWS = rowsOf(48, { slices: 1 });
const SMALL = { budget: { calls: 120 } };
const inputsOf = (calls) => new Set(calls.map(({ task }) => task.input));

test('[thorough] a bench goes on after Ctrl-C, pays for every cell once, and keeps clear of the library and its test rows', async () => {
  let bench;
  const world = await hookWorld({
    agent() {
      if (bench?.output.stderr.includes('Cell 2 of 4')) {
        bench.kill('SIGINT');
        bench = undefined;
      }
    },
  });
  // With a version, ordinary runs would share their scores.
  const agent = { http: `${world.url}/agent`, version: '1' };
  const project = new Project(world.files({ ...SMALL, agent }, ROWS));
  const command = 'bench --strategies merging,serial --seeds 2';

  bench = project.start(command);
  expect(await bench.ended).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/Total cost: up to 480 calls[^]*Cell 1 of 4/),
  });
  const ended = await project.ratchet(`${command} --json`);
  expect(ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Cell 1 of 4') });
  const { status, arms, cells } = JSON.parse(ended.stdout);
  expect(status).toBe('completed');
  expect(arms).toMatchObject([
    { name: 'merging', gain: { mean: 1, count: 2 }, difference: null, confirmed: 2 },
    { name: 'serial', gain: { mean: 1, count: 2 }, difference: { mean: 0, interval: [0, 0] } },
  ]);
  expect(cells.map(({ result }) => result.concurrency)).toEqual([4, 1, 4, 1]);
  for (const { id, result } of cells)
    expect(result).toMatchObject({ library: id, tasks: { train: 18, validation: 9, test: 9 } });

  const paid = world.calls.length;
  expect((await project.ratchet(command)).stdout).toMatch(/serial +\+1\.0+ \[.*2 of 2/);
  expect(world.calls).toHaveLength(paid);

  const ratchet = new Ratchet({ home: project.home });
  expect([await ratchet.list(), await ratchet.libraries()]).toEqual([[], []]);
  expect((await ratchet.library(cells[0].id)).name).toBe(cells[0].id);
  const archive = ratchet.environment.archive;
  const [specs, openings] = await Promise.all(
    ['spec', 'opening'].map((part) => Promise.all(cells.map(({ id }) => archive.read(`runs/${id}/${part}`)))),
  );
  expect(new Set(specs.map(({ cacheScope }) => cacheScope)).size).toBe(4);
  const [first, paired, other] = openings.map(({ pages }) => pages);
  expect([paired === first, other === first]).toEqual([true, false]);

  const benched = inputsOf(world.of('agent'));

  const real = await project.json('run');
  expect(real).toMatchObject({ library: 'world', test: { look: 1, tasks: 12, gain: 1 } });
  const sealed = inputsOf(world.of('agent').slice(-24));
  expect(sealed.size).toBe(12);
  expect([...sealed].filter((input) => benched.has(input))).toEqual([]);
  expect(await ratchet.planBench(project.folder, { strategies: ['serial'], seeds: 1 })).toMatchObject({
    cells: [{ id: cells[1].id, completed: true }],
    warnings: [],
  });
});

test('[thorough] on a cluster, a failed cell and then a paused one stop the bench, and the same command goes on', async () => {
  let reply = { json: { nonsense: true } };
  const world = await hookWorld({ agent: () => reply });
  const project = new Project(world.files(SMALL, ROWS));
  const { startWorker } = await clusterFor(project);
  await startWorker('all', { RATCHET_ALLOW_HTTP: world.url });
  const command = 'bench --modes rounds --seeds 1';

  const failed = await project.json(command, { code: 1 });
  expect(failed).toMatchObject({ status: 'failed', arms: [{ gain: null, completed: 0 }] });
  reply = { status: 401, json: {} };
  const paused = await project.json(command, { code: 3 });
  expect(paused.stoppedAt.reason).toContain('the key was refused');
  expect(paused.stoppedAt.id).not.toBe(failed.stoppedAt.id);
  // The cell has the config's name and settings, yet it is not the user's unfinished run.
  project.write(world.files({ ...SMALL, mode: 'rounds' }, ROWS));
  expect((await project.json('submit')).id).toMatch(/^world-/);

  reply = undefined;
  expect(await project.json(command)).toMatchObject({
    arms: [{ gain: { mean: 1, interval: null } }],
    cells: [{ id: paused.stoppedAt.id }],
  });
});

describe('planning', () => {
  const config = (changes) => ({
    data: { rows: ROWS },
    artifacts: { rules: { strategy: 'append-rules' } },
    agent: { http: 'http://127.0.0.1/never-called' },
    proposer: 'examples',
    ...SMALL,
    ...changes,
  });
  const plan = (changes, options, project = new Project()) =>
    new Ratchet({ home: project.home }).planBench(config(changes), { cwd: project.folder, ...options });

  test('a dry run gives the whole matrix and its cost, and stores nothing', async () => {
    const project = new Project({ 'ratchet.yaml': config({ search: { lag: 1 } }) });
    const { arms, cost, warnings } = await project.json('bench --dry-run --budget calls=100');
    expect(arms.map(({ name }) => name)).toEqual(
      ['async', 'rounds'].flatMap((mode) => ['merging', 'best-of-n', 'serial'].map((s) => `${mode} ${s}`)),
    );
    expect(cost.calls).toBe(1800);
    expect(warnings).toEqual([expect.stringContaining('yet to record the split of 36 rows')]);
    expect(existsSync(project.home)).toBe(false);
  });

  test('more seeds or arms keep the ids of the cells that were there', async () => {
    const idsOf = async (options) => (await plan({}, options)).cells.map(({ id }) => id);
    expect(await idsOf({ modes: ['async', 'rounds'], seeds: 2 })).toEqual(
      expect.arrayContaining(await idsOf({ modes: ['rounds'], seeds: 1 })),
    );
  });

  test.each([
    [{ test: 'test.csv' }, 8],
    [{}, 0],
  ])("the user's own files are dealt afresh, but for the test file: %j", async (files, sealedTasks) => {
    const project = new Project({ 'train.csv': csvOf(ROWS.slice(8)), 'test.csv': csvOf(ROWS.slice(0, 8)) });
    const changes = { data: { train: 'train.csv', ...files }, confirm: false };
    expect(await plan(changes, { seeds: 1 }, project)).toMatchObject({
      tasks: { train: 20, validation: 10, test: 10 },
      sealedTasks,
    });
  });

  test.each([
    [{ modes: ['round'] }, 'Did you mean "rounds"?'],
    [{ seeds: 0 }, 'seeds must be a whole number'],
    [{ vary: { 'budget.calls': [50, 60] } }, 'every arm has the same budget'],
    [{ vary: { data: [{}] } }, 'the same rows'],
    [{ vary: { 'search.poolsize': [1] } }, 'Did you mean "poolSize"?'],
    [{ vary: { 'search.poolSize': [2, 0] } }, 'arm "search.poolSize=0"'],
    [{ vary: { 'artifacts.rule.maxChars': [9] } }, 'there is no artifact "rule"'],
    [{ vary: { 'search.lag': [1] }, modes: ['rounds'] }, '"rounds" sets it too'],
    [{ vary: { 'search.poolSize': [4, 4] } }, 'are the same config'],
  ])('%j is refused', async (options, message) => {
    await expect(plan({}, options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });

  test.each([
    ['bench --vary concurrency', {}, 'write KEY=A,B'],
    ['bench --strategies serial --concurrency 4', {}, '--concurrency has no effect'],
    ['bench', { RATCHET_URL: 'http://127.0.0.1/never-called' }, 'does not work through the API'],
  ])('"%s" with %j exits 2', async (command, env, message) => {
    expect(await new Project().ratchet(command, env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

test('an overlay sets and removes nested keys, and leaves the config as it was', () => {
  const config = { search: { lag: 2, maxTurns: 3 } };
  const [{ changes }] = armsOf({ modes: ['rounds'], strategies: ['serial'] });
  expect(withOverlay(config, changes)).toStrictEqual({
    mode: 'rounds',
    concurrency: 1,
    search: { maxTurns: 3 },
    policies: { fusion: 'none' },
  });
  expect(config).toEqual({ search: { lag: 2, maxTurns: 3 } });
});

test('the interval is the t interval of the tables', () => {
  expect(meanWithInterval([1, 2, 3]).interval).toEqual([
    expect.closeTo(-0.4841, 3),
    expect.closeTo(4.4841, 3),
  ]);
  expect([meanWithInterval([2]), meanWithInterval([])]).toEqual([
    { mean: 2, interval: null, count: 1 },
    null,
  ]);
});

test('differences are paired by seed, an unchanged run gains 0, and an untested one is left out', () => {
  const ends = {
    a: [{ test: { gain: 0.5 } }, { verdict: 'unchanged' }, { test: { gain: 0.25 } }],
    b: [{ test: { gain: 0.75 } }, { test: { gain: 0.25 } }, { verdict: 'unconfirmed' }],
  };
  const cells = ['a', 'b'].flatMap((arm) => [0, 1, 2].map((seed) => ({ id: arm + seed, arm, seed })));
  const common = { status: 'completed', usage: {}, budget: {}, warnings: [] };
  const { arms, warnings } = reportOf(
    { arms: [{ name: 'a' }, { name: 'b' }], cells, budget: {}, warnings: [] },
    new Map(cells.map(({ id, arm, seed }) => [id, { ...common, ...ends[arm][seed] }])),
  );
  expect(arms).toMatchObject([
    { gain: { mean: 0.25, count: 3 } },
    { gain: { mean: 0.5, count: 2 }, difference: { mean: 0.25, interval: [0.25, 0.25] } },
  ]);
  expect(warnings).toEqual([expect.stringContaining('b, seed 2: Its gain is not known')]);
});
