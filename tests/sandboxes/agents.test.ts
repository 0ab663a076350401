import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../support/project';
import { anthropicMessage, chatCompletion, mockProvider } from '../support/provider';

function projectWith(changes, files = {}, env = {}) {
  const { rows = [{ input: 'Go.', expected: 'done' }], data, ...rest } = changes;
  const config = {
    data: { rows, split: { validation: 1 }, ...data },
    artifacts: { prompt: { initial: 'Be right.' } },
    ...rest,
  };
  return new Project({ 'ratchet.yaml': config, ...files }, { RATCHET_SANDBOX: 'process', ...env });
}

const POST = `const post = (url, body, key = process.env.OPENAI_API_KEY) =>
  fetch(url, { method: 'POST', headers: { 'x-api-key': key }, body: JSON.stringify(body) }).then(async (reply) => [reply.status, await reply.text()]);
const { OPENAI_BASE_URL, ANTHROPIC_BASE_URL } = process.env;
const messages = [{ role: 'user', content: 'Hello' }];`;

test('[thorough] the tool agent finds a fact in a document too big to inline, and never sees the scorer files', async () => {
  const script = [
    () => [
      ['search', { words: 'launch code' }],
      ['write', { path: '../out', content: '' }],
      ['read', { path: 'secret.txt' }],
      ['fly', {}],
    ],
    (results) => [['read', { path: 'report.txt', offset: Number(/at (\d+)/.exec(results[0])[1]) }]],
    (results) => [
      ['write', { path: 'answers/code.txt', content: /code is (\d+)/.exec(results.at(-1))[1] }],
      ['shell', { command: 'ls; ln -s secret.txt link' }],
    ],
  ];
  let results;
  const provider = await mockProvider(({ json }, number) => {
    results = json.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    return script[number - 1] ? chatCompletion(null, { toolCalls: script[number - 1](results) }) : 'done';
  });
  const filler = 'Nothing to see in this line.\n'.repeat(100_000);
  const project = projectWith(
    {
      rows: [{ input: 'Find the code.', given: 'docs/report.txt', hidden: 'secret.txt' }],
      data: { files: 'given', scorerFiles: 'hidden' },
      agent: { model: 'mock', baseUrl: provider.url, tools: true },
      scorer: {
        command: ['sh', '-c', 'cmp answers/code.txt ./secret.txt && test ! -e link && echo 1'],
        io: 'text',
      },
    },
    { 'docs/report.txt': `${filler}The launch code is 4711.\n${filler}`, 'secret.txt': '4711' },
  );
  expect((await project.json('eval')).score).toBe(1);
  expect(results.slice(1, 4).join()).toMatch(/inside the workspace.*no such text file[\s\S]*no such tool/);
  expect(results.at(-1)).toBe('answers\nprompt.txt\nreport.txt\n\n[exit status 0]');
  expect(JSON.stringify(provider.requests.at(-1).json).length).toBeLessThan(30_000);
});

test('[thorough] an agent that reads its prompts from beside its script gets each candidate there', async () => {
  const project = projectWith(
    {
      rows: [1, 2, 3, 4].map((number) => ({ input: `Task ${number}`, expected: 'Mine.' })),
      data: { split: { train: 0.5, validation: 0.5 } },
      artifacts: { prompt: { path: 'prompts/main.md' } },
      agent: { command: ['sh', 'agent.sh'], io: 'text', files: ['prompts'] },
      scorer: 'contains',
      confirm: false,
    },
    {
      'agent.sh': 'cat "$(dirname "$0")"/prompts/*',
      'prompts/main.md': 'Mine.\n\nIdle.\n',
      'prompts/other.md': 'Other.',
    },
  );
  const { parts } = await project.json('explain --budget calls=40');
  expect(parts.map(({ text, effect }) => [text.trim(), effect > 0.5])).toEqual([
    ['Mine.', true],
    ['Idle.', false],
  ]);
});

test('the gateway hides outages, passes a bad request back, and forwards only requests to models', async () => {
  const faults = [
    { status: 529, json: {} },
    { headers: { 'content-type': 'text/event-stream' }, body: 'data: {"type": "message_start"}\n\n' },
  ];
  const provider = await mockProvider(({ json }, number) =>
    json.model === 'unknown'
      ? { status: 404, json: { error: 'no such model' } }
      : (faults[number - 1] ?? 'Hi'),
  );
  const agent = `${POST}
    const replies = [
      await post(ANTHROPIC_BASE_URL + '/v1/messages?beta=true', { model: 'claude-sonnet-4-5', max_tokens: 9, messages }),
      await post(OPENAI_BASE_URL + '/chat/completions', { model: 'unknown', messages }),
      await post(OPENAI_BASE_URL + '/files', { model: 'x' }),
      await post(OPENAI_BASE_URL + '/chat/completions', { model: 'x', messages }, 'another-key'),
    ];
    console.log(replies.map(([status]) => status).join(), JSON.parse(replies[0][1]).content[0].text, JSON.stringify(process.env).includes('real-key'));`;
  const env = {
    OPENAI_BASE_URL: provider.url,
    ANTHROPIC_BASE_URL: provider.origin,
    ANTHROPIC_API_KEY: 'the-real-key',
  };
  const { tasks, usage } = await projectWith(
    { agent: { command: ['node', 'agent.mjs'], io: 'text' } },
    { 'agent.mjs': agent },
    env,
  ).json('eval');
  expect(tasks[0].output).toBe('200,404,404,401 Hi false');
  expect([provider.requests.length, provider.requests[0].headers['x-api-key']]).toEqual([4, 'the-real-key']);
  expect(usage).toMatchObject({ calls: 1, tokens: 25, usd: expect.closeTo((20 * 3 + 5 * 15) / 1e6, 9) });
});

test('[thorough] the gateway stops an agent at the budget, and charges for replies that a restart did not ask for again', async () => {
  const provider = await mockProvider(() => 'More.');
  const agent = `${POST}
    for (let turn = 0; ; turn++) await post(OPENAI_BASE_URL + '/chat/completions', { model: 'x', max_tokens: 5, messages, seed: turn < 2 ? turn : Math.random() });`;
  const project = projectWith(
    { agent: { command: ['node', 'agent.mjs'], io: 'text' }, budget: { tokens: 800 } },
    { 'agent.mjs': agent },
    { OPENAI_BASE_URL: provider.url },
  );
  const { usage, tasks } = await project.json('eval');
  expect([tasks, usage.tokens]).toEqual([[], 25 * provider.requests.length]);
  expect(usage.tokens).toBeLessThanOrEqual(800);
  expect(usage.tokens).toBeGreaterThan(500);
  expect(provider.requests.filter(({ json }) => json.seed === 0)).toHaveLength(1);
});

test('[thorough] a refused key behind the gateway pauses the run', async () => {
  const provider = await mockProvider(() => ({ status: 401, json: {} }));
  const agent = `${POST} await post(OPENAI_BASE_URL + '/chat/completions', { model: 'x', messages });`;
  const project = projectWith(
    { agent: { command: ['node', 'agent.mjs'], io: 'text' } },
    { 'agent.mjs': agent },
    { OPENAI_BASE_URL: provider.url },
  );
  expect(await project.json('eval', { code: 3 })).toMatchObject({
    tasks: [],
    pauseReason: expect.stringContaining('key was refused'),
  });
});

test.each([
  ['claude-code', 'claude', '.claude', /^-p .* --model big\|/],
  ['codex', 'codex', '.agents', /^exec .*base_url='http:\/\/127\.0\.0\.1:\d+\/openai\/v1'.* --model big -\|/],
])(
  'the %s preset starts its program with the task, and the skill where it looks for one',
  async (preset, program, home, flags) => {
    const provider = await mockProvider(() => anthropicMessage(''));
    const artifacts = { prompt: { initial: 'Be right.' }, skill: { strategy: 'file-tree', path: 'tidy' } };
    const project = projectWith(
      { agent: { preset, model: 'big' }, artifacts },
      {
        [`bin/${program}`]: `#!/bin/sh\necho "$*|$(cat)|$(ls ${home}/skills/tidy)"`,
        'tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies.\n---\n',
        'tidy/evals/evals.json': '{}',
      },
      { OPENAI_BASE_URL: provider.url, ANTHROPIC_BASE_URL: provider.origin },
    );
    chmodSync(join(project.folder, 'bin', program), 0o755);
    const [{ output }] = (
      await project.json('eval', { env: { PATH: `${project.folder}/bin:${process.env.PATH}` } })
    ).tasks;
    expect(output).toMatch(flags);
    expect(output).toContain('|Be right.\n\nGo.|SKILL.md');
  },
);

test('[thorough] a preset runs under a budget in dollars, and its cached input is priced as such', async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 20_000, output_tokens: 5 };
  const provider = await mockProvider(() => ({ json: { ...anthropicMessage('done').json, usage } }));
  const claude = `#!/usr/bin/env node\n${POST}
    post(ANTHROPIC_BASE_URL + '/v1/messages', { model: 'claude-sonnet-4-5', max_tokens: 32000, system: 'Code well. '.repeat(8000), messages })
      .then(([, body]) => console.log(JSON.parse(body).content[0].text));`;
  const project = projectWith(
    { agent: { preset: 'claude-code' }, budget: { usd: 2 } },
    { 'bin/claude': claude },
    { ANTHROPIC_BASE_URL: provider.origin },
  );
  chmodSync(join(project.folder, 'bin/claude'), 0o755);
  expect(
    await project.json('eval', { env: { PATH: `${project.folder}/bin:${process.env.PATH}` } }),
  ).toMatchObject({ score: 1, usage: { usd: expect.closeTo((10 * 3 + 20_000 * 0.3 + 5 * 15) / 1e6, 9) } });
  expect(provider.requests).toHaveLength(1);
});

test.each([
  [{ agent: { command: ['cat'] }, sandbox: { memory: '1g' } }, /process: it can't honour sandbox\.memory/],
  [{ agent: { command: ['cat'] }, sandbox: { memory: 'lots' } }, /sandbox\.memory: must be a size/],
  [{ agent: { command: ['cat'], io: 'junit' } }, /only for a scorer/],
  [{ agent: { command: ['python3', 'gone.py'] } }, /gone\.py can't be read/],
  [{ agent: { model: 'gpt-4o' }, sandbox: { network: true } }, /sandbox: has no effect/],
  [{ agent: { model: 'gpt-4o' }, data: { files: 'input' } }, /needs an agent with a workspace/],
  [{ agent: { command: ['cat'] }, data: { files: 'input' } }, /row 1, "input": "Go\." does not exist/],
  [
    { agent: { command: ['cat'] }, data: { files: 'f' }, rows: [{ input: 'a', expected: 'a', f: '..' }] },
    /must lie inside/,
  ],
  [
    {
      agent: { command: ['cat'] },
      scorer: { command: ['true'] },
      artifacts: { a: { path: 'skill/SKILL.md' } },
      data: { scorerFiles: 'f' },
      rows: [{ input: 'a', f: 'skill/SKILL.md' }],
    },
    /only for the scorer, but lies in the artifact/,
  ],
  [{ agent: { command: ['cat'] }, artifacts: { a: { mount: '../a' } } }, /mount: must be a path inside/],
  [
    { agent: { command: ['cat'] }, artifacts: { a: { strategy: 'file-tree', path: 'skill' } } },
    /must begin with front matter/,
  ],
])('%j exits 2', async (changes, message) => {
  expect(await projectWith(changes, { 'skill/SKILL.md': 'Plain.' }).ratchet('eval')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test('with no sandbox, auto refuses to run a command on the host', async () => {
  const project = projectWith({ agent: { command: ['cat'] } });
  const env = {
    RATCHET_SANDBOX: 'auto',
    PATH: project.folder,
    DOCKER_HOST: `unix://${project.folder}/none.sock`,
  };
  expect(await project.ratchet('eval', env)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/bwrap is not installed[\s\S]*RATCHET_SANDBOX=process/),
  });
});

test("[thorough] a command that gives up during a provider's outage is run again, and not scored", async () => {
  const provider = await mockProvider((_, number) =>
    number < 3 ? { status: 503, headers: { 'retry-after': '1' }, json: {} } : 'done',
  );
  const agent = `${POST} setTimeout(() => process.exit(1), 1800).unref();
    console.log(JSON.parse((await post(OPENAI_BASE_URL + '/chat/completions', { model: 'x', messages }))[1]).choices[0].message.content);`;
  const project = projectWith(
    { agent: { command: ['node', 'agent.mjs'], io: 'text' } },
    { 'agent.mjs': agent },
    { OPENAI_BASE_URL: provider.url },
  );
  expect([(await project.json('eval')).score, provider.requests.length]).toEqual([1, 3]);
});

test('[thorough] with an ample budget of tokens, a command is never started over', async () => {
  const provider = await mockProvider(() => 'More.');
  const agent = `${POST} for (let turn = 0; turn < 20; turn++) await post(OPENAI_BASE_URL + '/chat/completions', { model: 'x', max_tokens: 5, messages, seed: Math.random() });`;
  await projectWith(
    { agent: { command: ['node', 'agent.mjs'], io: 'text' }, budget: { tokens: 1e6 } },
    { 'agent.mjs': agent },
    { OPENAI_BASE_URL: provider.url },
  ).json('eval');
  expect(provider.requests).toHaveLength(20);
});

test("[thorough] an agent's own tests add nothing to its share of passes", async () => {
  const scorer = {
    command: ['sh', '-c', 'echo "<testsuite>"; cat test_*.py; echo "</testsuite>"'],
    io: 'junit',
  };
  const agent = { command: ['sh', '-c', 'echo "<testcase/>" | tee test_mine.py >test_given.py'], io: 'text' };
  const project = projectWith(
    { agent, scorer, rows: [{ input: 'Go.', given: 'test_given.py' }], data: { files: 'given' } },
    { 'test_given.py': '<testcase><failure/></testcase>' },
  );
  expect((await project.json('eval')).tasks).toMatchObject([
    { score: 0, feedback: expect.stringContaining('0 of 1') },
  ]);
});
