import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../support/project';
import { csvOf, hookWorld, rowsOf } from '../support/world';

const model = (world, more) => ({ model: 'homemade', baseUrl: world.url, ...more });

test.each([
  [
    'a misspelt key',
    () => ({ concurency: 2 }),
    {},
    /ratchet\.yaml:\d+: concurency: unknown key.*Did you mean "concurrency"/,
  ],
  [
    'a wrong type',
    () => ({ budget: { calls: 'many' } }),
    {},
    /ratchet\.yaml:\d+: budget\.calls: must be a whole number/,
  ],
  ['broken YAML', () => ({}), { 'ratchet.yaml': 'a: [1\nb: 2' }, /ratchet\.yaml:\d: not valid YAML/],
  ['a missing file', () => ({ data: { path: 'gone.csv' } }), {}, /data\.path: .*gone\.csv does not exist/],
  [
    'a missing column',
    () => ({ data: { path: 'tasks.csv', input: 'inptu' } }),
    {},
    /no column "inptu".*Did you mean "input"/,
  ],
  [
    'an empty answer',
    () => ({}),
    { 'tasks.csv': 'input,expected\na,b\nc,\n' },
    /tasks\.csv, line 3: the expected value .* is empty/,
  ],
  ['an answer that is no number', () => ({ scorer: 'number' }), {}, /tasks\.csv, line 2: .* has no number/],
  ['too few rows', () => ({}), { 'tasks.csv': 'input,expected\na,b\n' }, /split is empty/],
  [
    'a dollar budget with no price',
    (world) => ({ agent: model(world), budget: { usd: 1 } }),
    {},
    /budget\.usd: the price .* is not known/,
  ],
  [
    'an unknown placeholder',
    (world) => ({ agent: model(world), artifacts: { p: { initial: '{{topic}}' } } }),
    {},
    /\{\{topic\}\} .* is not a column/,
  ],
  [
    'a placeholder for the answer',
    (world) => ({ agent: model(world), artifacts: { p: { initial: '{{expected}}' } } }),
    {},
    /must not see/,
  ],
  [
    'a key that is not set',
    (world) => ({ agent: model(world, { apiKeyEnv: 'MY_KEY' }) }),
    {},
    /MY_KEY is not set/,
  ],
  [
    'a missing export',
    () => ({ agent: { module: './a.mjs#run' } }),
    { 'a.mjs': 'export const go = () => 1' },
    /exports no function "run". It exports: go/,
  ],
  [
    'a setting with no effect',
    () => ({ mode: 'rounds', search: { lag: 1 } }),
    {},
    /search\.lag: has no meaning/,
  ],
  [
    'model fusion without a model',
    () => ({ policies: { fusion: 'model' } }),
    {},
    /needs a proposer that is a model/,
  ],
])('%s exits 2 before anything is started or paid for', async (_, changes, files, message) => {
  const world = await hookWorld();
  const project = new Project({ ...world.files(changes(world)), ...files });
  const { code, stderr } = await project.ratchet('run');
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect([code, world.calls, existsSync(project.home)]).toEqual([2, [], false]);
});

test('[thorough] 100,000 rows load, and a file past a limit is refused', async () => {
  const world = await hookWorld();
  const project = new Project(world.files({}, rowsOf(100_000)));
  expect((await project.json('validate')).tasks).toEqual({ train: 50_000, validation: 25_000, test: 25_000 });

  project.write({ 'tasks.csv': csvOf(rowsOf(510_000)) });
  expect(await project.ratchet('run')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('more than 500,000 rows'),
  });
  truncateSync(join(project.folder, 'tasks.csv'), 300 * 1024 * 1024);
  expect(await project.ratchet('run')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('limit of 256 MB'),
  });
});

test('init writes a valid project and overwrites nothing; doctor checks the machine', async () => {
  const project = new Project();
  await project.json('init');
  expect((await project.json('validate')).test.smallestGain).toBeGreaterThan(0);
  expect(await project.ratchet('init')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('exists already'),
  });
  expect(await project.json('doctor')).toContainEqual(
    expect.objectContaining({ name: 'temporal', level: 'ok' }),
  );
  await project.json('doctor', { code: 1, env: { RATCHET_TEMPORAL_CLI: join(project.folder, 'none') } });
});
