import { readFileSync } from 'node:fs';
import { httpServer } from '../support/http-server';
import { filesUnder, Project } from '../support/project';
import { chatCompletion, mockProvider, playWorld } from '../support/provider';
import { ifThorough } from '../support/thorough';
import { csvOf, rowsOf } from '../support/world';

const KEY = 'sk-test-0123456789abcdef';

/** Each slice needs a rule of its own, and so more time. */
function projectFor(provider, changes = {}, slices = 1) {
  const config = {
    data: { path: 'tasks.csv' },
    artifacts: { prompt: { strategy: 'append-rules', initial: 'Be right.\n' } },
    agent: { model: 'openai/gpt-4o-mini', maxTokens: 20 },
    search: { allowExamples: false, preflight: false },
    concurrency: 4,
    budget: { calls: 1000 },
    ...changes,
  };
  const files = { 'ratchet.yaml': config, 'tasks.csv': csvOf(rowsOf(48, { slices })) };
  return new Project(files, { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: KEY });
}

test('no 429, 5xx, dropped connection, empty reply or cut-off body becomes a score', async () => {
  const faults = [
    { status: 429, headers: { 'retry-after': '0' }, json: { error: { message: 'slow down' } } },
    { status: 500, json: {} },
    { status: 503, body: '<html>' },
    { hangUp: true },
    chatCompletion(''),
    { body: '{"id": "reply", "choices": [{"message": {"content": "pa' },
  ];
  const provider = await mockProvider((_, number) =>
    number % 3 === 0 ? faults[(number / 3) % faults.length] : undefined,
  );
  const result = await projectFor(provider).json('run');
  expect(result).toMatchObject({
    verdict: 'confirmed',
    warnings: [],
    test: { tasks: 12, before: 0, after: 1 },
  });
  expect(result.usage.requests).toBe(provider.requests.length);
  expect(result.usage.requests).toBeGreaterThan(1.4 * result.usage.calls);
});

test('[thorough] cut-off proposals, reasoning and fences never become the artifact', async () => {
  let proposals = 0;
  const provider = await mockProvider((request) => {
    if (!request.user.includes('<failure>')) return `<think>hmm</think>${playWorld(request)}`;
    const rule = playWorld(request).replace(/<\/?proposal>/g, '');
    const replies = [
      chatCompletion(`<proposal>${rule} CUT</proposal>`, { finish: 'length' }),
      `<think>${rule} CUT`,
      `<think>Let me see.</think><proposal>\n\`\`\`markdown\n${rule}\n\`\`\`\n</proposal>`,
    ];
    return replies[Math.min(proposals++, 2)];
  });
  const result = await projectFor(provider).json('run');
  expect(result.outcomes.truncated).toBe(2);
  expect(result.artifacts.prompt.rendered).toMatch(/^Be right\.\n- Handle slice 0\.\n$/);
});

test.each([
  ['a bad key', 401, { message: `Incorrect API key: ${KEY}` }, 'the key was refused'],
  ...ifThorough(
    ['a spent quota', 429, { message: 'Pay up', code: 'insufficient_quota' }, 'the quota is spent'],
    ['a long outage', 502, { message: 'Bad gateway' }, 'failing for'],
  ),
])('%s pauses the run with exit 3, and resume finishes it', async (_, status, error, reason) => {
  const provider = await mockProvider(({ headers }, number) =>
    number > 12 && headers.authorization === `Bearer ${KEY}` ? { status, json: { error } } : undefined,
  );
  const project = projectFor(provider, { retry: { pauseAfterSeconds: 1 } });
  expect(await project.json('run', { code: 3 })).toMatchObject({
    status: 'paused',
    pauseReason: expect.stringContaining(reason),
  });

  const result = await project.json('resume', { env: { OPENAI_API_KEY: 'sk-renewed-key' } });
  expect(result).toMatchObject({ verdict: 'confirmed', warnings: [], usage: { calls: provider.answered } });
  expect(filesUnder(project.home).filter((file) => readFileSync(file).includes(KEY))).toEqual([]);
});

test('a dollar budget reserves each request, at the list price, and holds', async () => {
  const provider = await mockProvider();
  const perCall = (20 * 0.15 + 5 * 0.6) / 1e6;
  const proposer = { model: 'gpt-4o-mini', maxTokens: 50 };
  const { usage, stopReason } = await projectFor(provider, { proposer, budget: { usd: 0.0009 } }, 3).json(
    'run',
  );
  expect(stopReason).toBe('budget');
  expect(usage.usd).toBeCloseTo(provider.answered * perCall, 9);
  expect(usage.usd).toBeLessThanOrEqual(0.0009);
  expect(usage.proposals).toBeGreaterThan(0);
});

test("[thorough] truncation and overflow are the candidate's own failures, with a reason", async () => {
  const overflow = { status: 400, json: { error: { message: 'maximum context length exceeded' } } };
  const provider = await mockProvider((_, number) =>
    number === 1 ? overflow : chatCompletion('pass', { finish: 'length' }),
  );
  const { tasks, score } = await projectFor(provider).json('eval --limit 2');
  expect(score).toBe(0);
  expect(tasks.map(({ feedback }) => feedback).join()).toMatch(/^(?=.*maximum context)(?=.*cut off)/);
});

test('[thorough] a template is filled from the row, and a judge that has no structured output grades by its rubric', async () => {
  const provider = await mockProvider(({ system, json }) => {
    if (json.response_format) return { status: 400, json: { error: { message: 'unknown response_format' } } };
    return system.includes('Rubric: Be kind') ? '{"score": 0.25, "feedback": "curt"}' : 'no';
  });
  const artifacts = { prompt: { initial: 'Q: {{ Input }}!' } };
  const { tasks } = await projectFor(provider, { artifacts, scorer: { judge: { rubric: 'Be kind' } } }).json(
    'eval --limit 1',
  );
  expect(provider.requests[0]).toMatchObject({ system: '', user: `Q: ${tasks[0].input}!` });
  expect(provider.requests.slice(1).map(({ json }) => json.response_format?.type)).toEqual([
    'json_schema',
    undefined,
  ]);
  expect(tasks).toMatchObject([{ score: 0.25, feedback: 'curt', cost: { tokens: 50 } }]);
});

test('[thorough] a Python-style template is filled too, and the key comes from .env as Windows saves it', async () => {
  const provider = await mockProvider();
  const project = projectFor(provider, {
    artifacts: { prompt: { initial: 'Q: {input} A: {{"a": {expected}}}' } },
  });
  project.write({
    '.env': `\ufeff# Keys\r\nexport OPENAI_API_KEY="from-file"\r\nOPENAI_BASE_URL=ignored\r\n`,
  });
  const { tasks } = await project.json('eval --limit 1', { env: { OPENAI_API_KEY: undefined } });
  expect(provider.requests).toMatchObject([
    {
      system: '',
      user: `Q: ${tasks[0].input} A: {"a": {expected}}`,
      headers: { authorization: 'Bearer from-file' },
    },
  ]);
});

test('[thorough] a judge that gives no grade is asked three times, and then the run pauses and shows its reply', async () => {
  const provider = await mockProvider(({ system }) =>
    system.includes('Rubric:') ? 'Looks fine to me.' : 'no',
  );
  const { pauseReason } = await projectFor(provider, { scorer: 'judge', concurrency: 1 }).json('run', {
    code: 3,
  });
  expect([pauseReason, provider.requests.length]).toEqual([expect.stringContaining('Looks fine to me.'), 4]);
});

test('[thorough] --data and --model need no config, and the examples proposer needs no model', async () => {
  const provider = await mockProvider(({ system, user }) =>
    system.includes(`${/slice \d/.exec(user)[0]}\nassistant\npass`) ? 'pass' : 'fail',
  );
  const result = await projectFor(provider).json(
    'run --data tasks.csv --model gpt-4o-mini --proposer examples',
  );
  expect(result.verdict).toBe('confirmed');
  expect(provider.requests).toHaveLength(result.usage.rollouts);
});

test('[thorough] a model folds the kept instructions into one text, in rounds too', async () => {
  const folded = 'Handle slice 0.Handle slice 1.Handle slice 2.';
  const provider = await mockProvider((request) => {
    const isFold = request.system.includes('<proposal>') && !request.user.includes('<failure>');
    return isFold ? `<proposal>${folded}</proposal>` : undefined;
  });
  const changes = { artifacts: { prompt: { initial: 'Be right.' } }, mode: 'rounds', concurrency: 8 };
  const { test, artifacts } = await projectFor(provider, changes, 3).json('run');
  expect([test.after, artifacts.prompt.rendered]).toEqual([
    1,
    expect.stringMatching(`^Be right\\.\\s+${folded}\\s*$`),
  ]);
});

test("[thorough] Vertex is called with the token that the machine's default credentials give", async () => {
  const provider = await mockProvider();
  const tokenService = await httpServer(() => ({ json: { access_token: 'short-lived', expires_in: 3600 } }));
  const project = projectFor(provider, { agent: { model: 'vertex/gemini-3-flash' } });
  project.write({
    'identity.txt': 'who I am',
    'credentials.json': {
      type: 'external_account',
      audience: 'tests',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: tokenService,
      credential_source: { file: 'identity.txt' },
    },
  });
  const env = {
    GOOGLE_APPLICATION_CREDENTIALS: 'credentials.json',
    GOOGLE_CLOUD_PROJECT: 'mine',
    GOOGLE_VERTEX_BASE_URL: provider.origin,
    METADATA_SERVER_DETECTION: 'none',
  };
  const { tasks } = await project.json('eval', { env });
  expect(provider.requests.map(({ headers }) => headers.authorization)).toEqual(
    tasks.map(() => 'Bearer short-lived'),
  );
  expect(tasks).toHaveLength(12);
});
