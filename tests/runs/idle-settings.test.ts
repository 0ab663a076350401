// A setting that nothing would act on is refused.
import { connect, Ratchet } from '../../client';
import { AllowList } from '../../infra/host/allow-list';
import { isDebugging } from '../../infra/host/settings';
import { Project } from '../support/project';
import { withVariables } from '../support/variables';
import { rowsOf } from '../support/world';

// Nothing here gets as far as a call.
const hook = { http: 'http://hooks.invalid/' };
const model = { model: 'mock', baseUrl: 'http://models.invalid/v1' };
const descent = { data: { rows: rowsOf(12) }, artifacts: { prompt: {} }, agent: hook, proposer: hook };
const tree = { method: 'tree', goal: 'Win.', artifacts: { program: {} }, proposer: model, evaluator: hook };
const population = { method: 'population', data: { rows: rowsOf(12) }, agent: hook };
const ratchet = () => new Ratchet({ home: new Project().home });

test.each([
  [/artifacts.prompt.mount: has no effect/, { ...descent, artifacts: { prompt: { mount: 'a.md' } } }],
  [/allowExamples: must be true/, { ...descent, proposer: 'examples', search: { allowExamples: false } }],
  [/contextTokens: has no meaning/, { ...tree, proposer: { ...model, contextTokens: 1000 } }],
  [/tree.preview: needs data.path/, { ...tree, tree: { preview: true } }],
  [/data.input: has no meaning/, { ...tree, data: { input: 'text' } }],
  [/stop.target: has no meaning/, { ...population, stop: { target: 1 } }],
  [/proposer: has no meaning with a question/, { ...population, question: 'Why?', proposer: hook }],
  [
    /generations: has no meaning with a question/,
    { ...population, question: 'Why?', population: { generations: 2 } },
  ],
  [/data.split.validation: a family/, { method: 'decide', data: { split: { train: 0.5, validation: 0.5 } } }],
])('%s', async (message, config) => {
  await expect(ratchet().validate(config)).rejects.toThrow(message);
});

test('a goal that no proposer reads gets a warning', async () => {
  const configs = [{ ...descent, proposer: 'examples' }, population, descent];
  const estimates = await Promise.all(
    configs.map((config) => ratchet().validate({ ...config, goal: 'Win.' })),
  );
  const warning = expect.stringContaining('"goal" has no effect');
  expect(estimates.map(({ warnings }) => warnings)).toEqual([[warning], [warning], []]);
});

test.each([
  ['policies.conflict', { policies: { conflict: 'newest' } }, { blastRadius: 0.6 }],
  ['search.poolSize', { policies: { fusion: 'none' }, search: { poolSize: 2 } }, { blastRadius: 0.6 }],
  ['policies.fusion: model', { policies: { fusion: 'model' }, proposer: model }, {}],
])('"%s" gets a warning where no artifact has a use for it', async (setting, changes, prompt) => {
  const warningsFor = async (artifact) =>
    (await ratchet().validate({ ...descent, ...changes, artifacts: { prompt: artifact } })).warnings.filter(
      (text) => text.includes('no effect'),
    );
  expect([await warningsFor({ strategy: 'keyed-rules' }), await warningsFor(prompt)]).toEqual([
    [expect.stringContaining(`"${setting}" has no effect`)],
    [],
  ]);
});

test('a population takes no starting point, and is evaluated only where there are rows and a scorer', async () => {
  await expect(ratchet().open(population, { from: 'stable' })).rejects.toThrow('--from has no meaning');
  await expect(ratchet().evaluate(population)).rejects.toThrow('Use --split train');
  const voted = { ...population, population: { wins: 'votes' } };
  await expect(ratchet().evaluate(voted, { split: 'train' })).rejects.toThrow('needs a scorer');
});

test.each([
  ['eval --proposer examples', /unknown option '--proposer'/],
  ['validate --model gpt-4o --proposer gpt-4o', /--model names the proposer/],
  ['log 1234 --cards', /not both/],
])('"%s" exits 2', async (command, message) => {
  const project = new Project({ 'ratchet.yaml': tree });
  expect(await project.ratchet(command)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('options and variables are honoured or refused, with the API and without', async () => {
  const url = 'http://ratchet.invalid';
  await expect(connect({ url, store: 'file:///store' })).rejects.toThrow('the token decides the tenant');
  await expect(connect({ token: 'secret' })).rejects.toThrow('give its url too');
  expect(() => new AllowList(true).assertSandbox({ network: true })).not.toThrow();

  withVariables({ RATCHET_TENANT: 'acme', RATCHET_ALLOW_NETWORK: 'false', RATCHET_LOG: 'warn' });
  await expect(connect({ url })).rejects.toThrow('the token decides the tenant');
  expect(() => new AllowList(true).assertSandbox({ network: true })).toThrow('RATCHET_ALLOW_NETWORK=true');
  expect(isDebugging).toThrow('must be info or debug');
});
