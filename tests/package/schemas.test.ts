import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { decide, Ratchet } from '../../client';
import { configSchema } from '../../methods/registry';
import { scratchFolder } from '../support/cleanup';
import { Project, ROOT } from '../support/project';

const read = (...path) => readFileSync(join(...path), 'utf8');
const SCHEMAS = ['ratchet.schema.json', 'scenario.schema.json'];
const ajv = new Ajv({ strict: true, allowUnionTypes: true });
const validators = Object.fromEntries(
  SCHEMAS.map((name) => [join(ROOT, name), ajv.compile(JSON.parse(read(ROOT, name)))]),
);
const [isConfig, isScenario] = Object.values(validators);
const scenario = parse(read(ROOT, 'examples/incident-routing/checkout-errors.yaml'));

const modelineOf = (file) => /^# yaml-language-server: \$schema=(\S+)\n/.exec(read(file))[1];
const schemaOf = (file) => resolve(dirname(file), modelineOf(file));

// The script fails if a key has no help, or if there is help for a key that is gone.
test('the committed schemas are what "npm run schemas" writes', () => {
  const folder = scratchFolder();
  execFileSync(process.execPath, [join(ROOT, 'scripts/schemas/write.mjs'), folder]);
  for (const name of SCHEMAS) expect(read(ROOT, name)).toBe(read(folder, name));
});

test.each(SCHEMAS)('every key in %s has a description', (name) => {
  const keys = [];
  JSON.parse(read(ROOT, name), (key, value) => {
    if (key === 'properties') keys.push(...Object.entries(value));
    return value;
  });
  expect(keys.length).toBeGreaterThan(40);
  expect(keys.filter(([, { description }]) => !description)).toEqual([]);
});

test.each(
  readdirSync(join(ROOT, 'examples'), { recursive: true }).filter((file) =>
    /^[^/]+\/[^/]+\.yaml$/.test(file),
  ),
)('examples/%s fits the schema that its first line names', (example) => {
  const file = join(ROOT, 'examples', example);
  const validate = validators[schemaOf(file)];
  validate(parse(read(file)));
  expect(validate.errors).toBeNull();
});

test.each([
  [true, { agent: { model: 'openai/m', tools: ['read'], responseFormat: { schema: { type: 'object' } } } }],
  [true, { agent: { command: ['sleep', 1] }, scorer: { judge: { rubric: 'Be fair.' } } }],
  [true, { proposer: { http: 'https://example.com/é', headers: { 'x-key': '${KEY}' } } }],
  [true, { data: { input: 'text', meta: ['a'] }, sandbox: { memory: '1g', disk: 100 } }],
  [
    true,
    { population: { traits: ['größe'], compare: ['a', 'b'] }, policies: { fusion: { module: 'p.js' } } },
  ],
  [false, { budgett: {} }],
  [false, { budget: { call: 100 } }],
  [false, { budget: { calls: '100' } }],
  [false, { budget: { calls: 0.5 } }],
  [false, { method: 'ascent' }],
  [false, { confirm: 'yes' }],
  [false, { artifacts: { a: { stratgy: 'single-slot' } } }],
  [false, { artifacts: { a: { blastRadius: 2 } } }],
  [false, { artifacts: { 'a/b': {} } }],
  [false, { agent: { model: 'openai/m', temprature: 0 } }],
  [false, { agent: { model: 'openai/m', command: ['x'] } }],
  [false, { agent: { command: 'python3 agent.py' } }],
  [false, { agent: { http: 'ftp://example.com' } }],
  [false, { population: { compare: ['a'] } }],
])('the editor and the command both say %s to %j', (isValid, config) => {
  expect([isConfig(config), configSchema.safeParse(config).success]).toEqual([isValid, isValid]);
});

test('a scenario file may hold a list, and no unknown key', () => {
  const misspelt = { ...scenario, moves: [{ ...scenario.moves[0], tag: ['a'] }] };
  expect([[scenario], misspelt, [misspelt]].map((value) => isScenario(value))).toEqual([true, false, false]);
});

test('init points its files at schemas that exist', async () => {
  const project = new Project();
  await project.json('init a/b --example incident-routing');
  const files = ['ratchet.yaml', 'checkout-errors.yaml'].map((name) => join(project.folder, 'a/b', name));
  expect(files.map(schemaOf)).toEqual(SCHEMAS.map((name) => join(ROOT, name)));
});

test("init prefers a project's own copy of the package", async () => {
  const schema = 'node_modules/agent-ratchet/ratchet.schema.json';
  const project = new Project({ [schema]: '{}' });
  await project.json('init inner');
  expect(modelineOf(join(project.folder, 'inner/ratchet.yaml'))).toBe(`../${schema}`);
});

test('"$schema" is accepted, and changes neither a run nor a decision', async () => {
  const config = {
    name: 'marked',
    data: { path: join(ROOT, 'examples/ticket-router/tickets.csv') },
    artifacts: { prompt: {} },
    agent: { http: 'http://127.0.0.1:1' },
    proposer: 'examples',
  };
  const marked = { $schema: './ratchet.schema.json', ...config };
  expect(isConfig(marked)).toBe(true);

  const project = new Project({ 'plain.json': config, 'marked.json': marked });
  const [ratchet, options] = [new Ratchet({ home: project.home }), { id: 'same', cwd: project.folder }];
  await ratchet.open('plain.json', options);
  expect(await ratchet.open('marked.json', options)).toMatchObject({ created: false });
  expect(await decide({ $schema: './scenario.schema.json', ...scenario })).toEqual(await decide(scenario));
});
