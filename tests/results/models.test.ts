// Comparing models, and moving to a cheaper one.
import { Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { temporalFor } from '../support/temporal';
import { csvOf, rowsOf } from '../support/world';

/** The dear model knows every slice. The cheap one needs a slice's rule, and the hopeless one passes nothing. */
async function projectWithModels() {
  const provider = await mockProvider(({ json, user }) =>
    user.includes('<failure>') ? undefined : { dear: 'pass', hopeless: 'fail' }[json.model],
  );
  const config = {
    name: 'world',
    data: { path: 'tasks.csv' },
    artifacts: { rules: { strategy: 'append-rules', path: 'prompt.md' } },
    agent: { model: 'openai/dear', baseUrl: provider.url, maxTokens: 50, price: { input: 10, output: 10 } },
    search: { allowExamples: false },
    concurrency: 4,
    budget: { calls: 400 },
  };
  const files = { 'tasks.csv': csvOf(rowsOf(72, { slices: 2 })), 'prompt.md': 'Answer.\n' };
  const project = new Project({ ...files, 'ratchet.yaml': config }, { OPENAI_API_KEY: 'key' });
  return { project, provider };
}

test('[thorough] migrate tunes the prompt for a second model, on the same splits, and says that it matches and what it saves', async () => {
  const { project, provider } = await projectWithModels();
  await temporalFor(project);
  // This places the rows in the first library, by another seed than the move has.
  const shown = await project.json('eval --split train');
  project.write({ 'ratchet.yaml': { ...JSON.parse(project.read('ratchet.yaml')), seed: 5 } });
  provider.requests.length = 0;

  const { stdout, stderr } = await project.ratchet(
    'migrate --to openai/cheap --price 1,1 --margin 0.2 --budget usd=1',
  );
  expect(stderr).toContain('a match takes at least 13');
  expect(stdout).toMatch(
    /openai\/cheap matches the first model, to within 0.2[^]*\$0.25 → \$0.0250 for 1,000 tasks, a saving of 90%/,
  );
  const result = await project.json('status');
  expect(result).toMatchObject({
    library: 'world.openai-cheap',
    promoted: true,
    test: { tasks: 18, before: 1, after: 1, margin: 0.2, alpha: 0.04 },
  });

  const ofFirst = provider.requests.filter(({ json, user }) => json.model === 'dear' && /^task/.test(user));
  expect([ofFirst.length, new Set(ofFirst.map(({ system }) => system))]).toEqual([
    18,
    new Set(['Answer.\n']),
  ]);
  expect(ofFirst.filter(({ user }) => shown.tasks.some(({ input }) => input === user))).toEqual([]);
  const proposers = provider.requests.filter(({ user }) => user.includes('<failure>'));
  expect(new Set(proposers.map(({ json }) => json.model))).toEqual(new Set(['dear']));

  const failed = await project.json('migrate --to openai/hopeless --budget calls=80 --require confirmed', {
    code: 4,
  });
  expect(failed).toMatchObject({
    verdict: 'unconfirmed',
    promoted: false,
    test: { gain: -1, perTask: { usd: { after: 0 } } },
  });
});

test('compare pairs files and models, exits 4 on a regression, and keeps to one budget', async () => {
  const { project, provider } = await projectWithModels();
  await temporalFor(project);
  project.write({ 'a.md': '- Handle slice 0.\n', 'b.md': '- Handle slice 1.\n' });
  const files = await project.json('compare a.md b.md --model openai/cheap --require none-broken', {
    code: 4,
  });
  const slicesOf = (tasks) => [...new Set(tasks.map(({ input }) => input.slice(-7)))];
  expect([
    files.tasks,
    files.fixed.length + files.broken.length,
    slicesOf(files.fixed),
    slicesOf(files.broken),
  ]).toEqual([18, 18, ['slice 1'], ['slice 0']]);
  expect(files.gain).toBeCloseTo(files.b - files.a, 9);
  expect(files.gain).toBeCloseTo((files.fixed.length - files.broken.length) / 18, 9);

  provider.requests.length = 0;
  const models = await project.json('compare openai/dear openai/cheap --budget calls=21 --require', {
    code: 4,
  });
  expect(models).toMatchObject({
    tasks: 10,
    a: 1,
    b: 0,
    complete: false,
    sides: { a: { usd: expect.closeTo(0.00025, 9) }, b: { usd: 0, tokens: 25 } },
  });
  expect(provider.requests).toHaveLength(20);
});

test.each([
  ['compare a.md stable', /"a.md" is no ref/],
  ['compare prompt.md stable', /has no "rules" at stable/],
  ['compare dev prompt.md', /both a ref and a file/],
  ['compare prompt.md other=prompt.md', /no artifact "other"/],
  ['compare file file --tolerance 0.1', /goes with --require/],
  ['migrate --to openai/dear', /is openai\/dear already/],
  ['migrate --to openai/cheap --budget usd=1', /price of the agent's model cheap is not known/],
])('%s is refused before anything is paid for', async (command, reason) => {
  const { project, provider } = await projectWithModels();
  project.write({ dev: 'A prompt' });
  const { code, stderr } = await project.ratchet(command);
  expect([code, stderr, provider.requests]).toEqual([2, expect.stringMatching(reason), []]);
});
