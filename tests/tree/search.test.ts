import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { httpServer } from '../support/http-server';
import { Project, ROOT } from '../support/project';
import { chatCompletion, mockProvider } from '../support/provider';
import { describeWith } from '../support/sandboxes';
import { historiesOf, temporalFor } from '../support/temporal';
import { latch, until } from '../support/waiting';

const DRAFT = `import csv
rows = list(csv.DictReader(open("input/rows/train.csv")))
guess = 0
error = sum(abs(float(row["prise"]) - guess) for row in rows) / len(rows)
try:
    open("input/rows/train.csv", "a")
except PermissionError:
    open("working/submission.csv", "w").write(str(guess))
print("mean error:", error)
`;
const edit = (old, now) => `Change one line.\n<<<<<<< SEARCH\n${old}\n=======\n${now}\n>>>>>>> REPLACE`;
const lineOf = (text, start) => text.split('\n').find((line) => line.startsWith(start));

/** Plays a model that drafts a typo, repairs it from the traceback, and then raises the guess. */
function playScientist({ system, user }) {
  if (system.includes('technical report')) return `# Report\n${lineOf(user.split('<winner>')[1], 'guess')}`;
  if (system.includes('You review')) {
    const metric = /mean error: (\S+)/.exec(JSON.parse(user).output)?.[1];
    return JSON.stringify({
      is_bug: !metric,
      summary: metric ? 'It ran.' : 'No such column.',
      metric: Number(metric),
      lower_is_better: true,
    });
  }
  if (system.includes('Write a new solution')) return `Guess a constant.\n\`\`\`python\n${DRAFT}\`\`\``;
  if (user.includes("KeyError: 'prise'") && system.includes('repair'))
    return edit(lineOf(user, 'error ='), lineOf(user, 'error =').replace('prise', 'price'));
  return edit(lineOf(user, 'guess ='), `guess = ${Number(lineOf(user, 'guess =').slice(8)) + 7}`);
}

describeWith('bubblewrap')('in a sandbox', () => {
  test('a script goes from draft to crash to debug to improve, and a kill loses no node and repeats no call', async () => {
    const stall = latch();
    // The seventh request is the second improvement.
    const provider = await mockProvider(
      async (request, number) => (number === 7 && (await stall.opened), playScientist(request)),
    );
    const project = new Project({
      'data/rows.zip': Buffer.from(
        zipSync({ 'rows/train.csv': Buffer.from('size,price\n1,10\n2,12\n'), '__MACOSX/x': Buffer.from('') }),
      ),
      'ratchet.yaml': {
        name: 'prices',
        method: 'tree',
        goal: 'Predict the price.',
        direction: 'minimize',
        data: { path: 'data' },
        artifacts: { solution: {} },
        proposer: { model: 'mock', baseUrl: provider.url },
        concurrency: 1,
        tree: { drafts: 1, debugChance: 1, nodes: 5 },
      },
    });
    const first = project.start('run --id t1');
    await until(() => provider.requests.length === 7);
    await first.kill();
    expect(await project.json('tree')).toHaveLength(3);
    const result = await project.json('run --id t1');
    stall.open();

    const nodes = await project.json('tree');
    expect(nodes.map(({ stage, parent, score }) => [stage, parent, score])).toEqual([
      ['draft', null, null],
      ['debug', 1, 11],
      ['improve', 2, 4],
      ['improve', 3, 3],
      ['improve', 4, 10],
    ]);
    expect(nodes[0]).toMatchObject({
      plan: 'Guess a constant.',
      code: DRAFT,
      exception: "KeyError: 'prise'",
      analysis: 'No such column.',
    });
    expect(result).toMatchObject({
      status: 'completed',
      verdict: 'unconfirmed',
      test: null,
      best: { node: 4, score: 3, rerun: true },
      usage: { calls: 18, rollouts: 6 },
    });
    // Five proposals, six reviews and the report, and the one that was in flight.
    expect(provider.requests).toHaveLength(13);
    expect(provider.requests[0].user).toContain('input/rows/train.csv has 2 rows and 2 columns: size, price');
    expect(provider.requests[7].user).toContain("Attempt 1 failed: KeyError: 'prise'");

    await project.json('export --to out');
    expect(project.read('out/solution.py')).toBe(result.artifacts.solution.rendered);
    expect([
      project.read('out/t1-outputs/working/submission.csv'),
      project.read('out/t1-outputs/report.md'),
    ]).toEqual(['14', '# Report\nguess = 14']);
    expect(await project.json('verify')).toMatchObject({ ok: true });
  });

  test('[thorough] circle packing improves offline under its strict evaluator', async () => {
    const project = new Project();
    cpSync(join(ROOT, 'examples/circle-packing'), project.folder, { recursive: true });
    const { stdout, code } = await project.ratchet('run --budget calls=11');
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/├─ 0 seed ● 2.08\n[\s\S]*draft ● 2\.[3-6]\d+ {2}★ best/),
    ]);
    const { outputs } = await project.json('export --to out');
    expect(JSON.parse(project.read(join(outputs.slice(project.folder.length), 'circles.json')))).toHaveLength(
      26,
    );
  });

  test("the evaluator scores what a program leaves, not what it claims, and its own files are out of the program's reach", async () => {
    const programs = [
      `print('{"score": 99}'); open('answer', 'w').write('1')`,
      `open('answer', 'w').write(open('../support/truth').read())`,
      `open('answer', 'w').write('nan')`,
      `open('answer', 'w').write('4')`,
    ];
    const url = await httpServer(({ json }) => ({ json: { proposal: programs[json.node - 1] } }));
    const project = new Project({
      truth: '5',
      'score.py': `import json\nprint(json.dumps({"score": -abs(float(open("answer").read()) - float(open("../support/truth").read()))}))`,
      'ratchet.yaml': {
        name: 'guess',
        method: 'tree',
        goal: 'Guess.',
        artifacts: { program: {} },
        proposer: { http: url },
        evaluator: { command: ['python3', 'score.py'], files: ['truth'] },
        tree: { nodes: 4, run: ['python3', 'program.py'] },
      },
    });
    expect((await project.json('run')).best).toEqual({ node: 4, score: -1, searchScore: -1, rerun: true });
    expect((await project.json('tree')).map(({ score, exception }) => exception ?? score)).toEqual([
      -4,
      expect.stringContaining('FileNotFoundError'),
      'its score is not a finite number',
      -1,
    ]);
  });
});

/** A program is a number, which `evaluate` scores. */
async function numberWorld(evaluate, changes, propose = ({ node }) => `${node}`) {
  const calls = [];
  const url = await httpServer(async ({ url: role, json }) => {
    calls.push({ role, ...json });
    const times = calls.filter((call) => call.role === role && call.rendered === json.rendered).length;
    return {
      json:
        role === '/propose'
          ? { proposal: await propose(json) }
          : { usage: { tokens: 0 }, ...(await evaluate(Number(json.rendered), times)) },
    };
  });
  const config = {
    name: 'numbers',
    method: 'tree',
    goal: 'Find a large number.',
    artifacts: { program: { initial: '0' } },
    proposer: { http: `${url}/propose` },
    evaluator: { http: `${url}/evaluate` },
    ...changes,
  };
  return { calls, project: new Project({ 'ratchet.yaml': config }) };
}

test('[thorough] a winner that fails or falls back when it is run again gives way, in the result and on dev', async () => {
  const { project, calls } = await numberWorld(
    (number, times) =>
      times === 1
        ? { score: number }
        : ({ 11: { error: 'flaky' }, 10: { score: 2 } }[number] ?? { score: number }),
    { tree: { nodes: 12 }, concurrency: 1 },
  );
  const { client } = await temporalFor(project, { 'limit.historyCount.suggestContinueAsNew': 30 });
  const result = await project.json('run');
  expect(result).toMatchObject({
    best: { node: 9, score: 9 },
    artifacts: { program: { rendered: '9' } },
    usage: { calls: calls.length },
  });
  expect((await project.json('log')).at(-1).entry).toMatchObject({
    kind: 'adopt',
    reason: 'node 9 scored 9 when it was run again',
  });
  const executions = await historiesOf(client);
  expect(executions.filter(({ type }) => type === 'asyncLoop').length).toBeGreaterThan(1);
});

test('[thorough] if every node fails the run says so, and its budget bought only whole nodes', async () => {
  const { project, calls } = await numberWorld(() => ({ error: 'ValueError: no' }), {
    budget: { calls: 20 },
    concurrency: 8,
  });
  const result = await project.json('run', { code: 1 });
  expect(result).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('every node failed (9 of 9)'),
    best: null,
    verdict: 'unchanged',
  });
  expect(calls).toHaveLength(17);
});

test('[thorough] a search whose workflows are lost goes on from its journal, and stops at its target', async () => {
  const stall = latch();
  const { project, calls } = await numberWorld(
    (score) => ({ score }),
    { concurrency: 1, stop: { target: 6 } },
    async ({ node }) => (node === 4 && (await stall.opened), `${node}`),
  );
  const { client } = await temporalFor(project);
  const first = project.start('run --id t1');
  await until(() => calls.some(({ node }) => node === 4));
  await first.kill();
  for (const id of ['default/runs/t1', 'default/runs/t1/loop-1'])
    await client.workflow.getHandle(id).terminate();
  stall.open();
  expect(await project.json('resume')).toMatchObject({
    stopReason: 'target',
    best: { score: 6 },
    tree: { nodes: 7 },
  });
  expect(
    calls
      .filter(({ role }) => role === '/evaluate')
      .map(({ rendered }) => rendered)
      .join(''),
  ).toBe('01234566');
  expect((await project.json('log')).at(-1).entry.reason).toContain('node 6');
});

test.each([
  [{ goal: undefined }, /goal: is missing/],
  [{ agent: { model: 'gpt-4o' } }, /agent: has no meaning with "method: tree"/],
  [{ method: 'descent' }, /evaluator: needs "method: tree"/],
  [{ evaluator: undefined }, /a model must read each score/],
  [{ evaluator: { openevolve: 'none.py' } }, /none.py does not exist/],
  [{ artifacts: { program: { initial: '# EVOLVE-BLOCK-START' } } }, /has no EVOLVE-BLOCK-END/],
  [{ artifacts: { a: {}, b: {} } }, /one artifact/],
  [{ budget: { calls: 3 } }, /take 5 calls/],
])('%j exits 2', async (changes, message) => {
  const { project } = await numberWorld(undefined, changes);
  expect(await project.ratchet('run')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('[thorough] a node keeps its score when the tokens end before its review', async () => {
  const provider = await mockProvider(({ system }, number) => ({
    json: {
      ...chatCompletion(system.includes('You review') ? 'Fine.' : `\`\`\`\n${number}\n\`\`\``).json,
      usage: { prompt_tokens: 500, completion_tokens: 3000 },
    },
  }));
  const { project, calls } = await numberWorld((score) => ({ score }), {
    proposer: { model: 'mock', baseUrl: provider.url, maxTokens: 3000 },
    budget: { tokens: 40_000 },
  });
  const { tree, usage, best } = await project.json('run');
  const scored = new Set(calls.map(({ rendered }) => Number(rendered)));
  expect([tree.nodes, best.score]).toEqual([scored.size, Math.max(...scored)]);
  expect(usage.tokens).toBeLessThanOrEqual(40_000);
});

test('[thorough] a run that is cancelled before its seed has a score leaves dev alone, and says so', async () => {
  const never = latch();
  const { project, calls } = await numberWorld(
    async (score) => (score === 0 && (await never.opened), { score }),
    { budget: { calls: 4000 }, concurrency: 2 },
  );
  const run = project.json('run --id t1');
  await until(() => calls.some(({ node }) => node === 3));
  await project.json('cancel');
  expect(await run).toMatchObject({
    status: 'cancelled',
    warnings: [expect.stringContaining('dev was not moved')],
  });
  expect((await project.json('log')).map(({ entry }) => entry.kind)).toEqual(['open']);
});

test('[thorough] a call that is still running when the minutes run out is cancelled', async () => {
  const never = latch();
  const { project, calls } = await numberWorld(
    async (score) => (score === 1 && (await never.opened), { score }),
    { budget: { minutes: 60 }, concurrency: 1 },
  );
  const run = project.json('run');
  await until(() => calls.some(({ role, rendered }) => role === '/evaluate' && rendered === '1'));
  await project.json('update --budget minutes=0.0001');
  expect(await run).toMatchObject({
    status: 'completed',
    stopReason: 'budget',
    tree: { nodes: 1 },
    best: { node: 0 },
  });
});
