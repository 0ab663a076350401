import { setTimeout as sleep } from 'node:timers/promises';
import { Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { httpServer } from '../support/http-server';
import { csvOf, hookWorld, rowsOf, ruleFor } from '../support/world';

const L1 = { rules: { strategy: 'append-rules', blastRadius: 0.6 } };

/** An oracle's scorer for which passing the given slices is in truth harmful. */
async function strictScorer(harmfulSlices) {
  const seen = { calls: 0, inFlight: 0, most: 0 };
  const http = await httpServer(async ({ json: { task, output } }) => {
    [seen.calls, seen.most] = [seen.calls + 1, Math.max(seen.most, ++seen.inFlight)];
    await sleep(10);
    seen.inFlight--;
    return {
      json: {
        score: Number(
          (output === 'pass') !== harmfulSlices.some((slice) => task.input.endsWith(`slice ${slice}`)),
        ),
      },
    };
  });
  return { seen, scorer: { http } };
}

test('an L1 winner that the oracle refuses never lands; the oracle keeps its own concurrency and budget', async () => {
  const [world, { seen, scorer }] = [await hookWorld(), await strictScorer([0, 1, 2, 3])];
  const changes = {
    artifacts: L1,
    oracle: { scorer, budget: 50, concurrency: 1, tasks: 12 },
    policies: { fusion: 'none' },
  };
  const result = await new Project(world.files(changes, rowsOf(48, { slices: 4 }))).json('run');
  expect(result).toMatchObject({
    verdict: 'unchanged',
    stopReason: 'budget',
    outcomes: { 'oracle-rejected': 2 },
    oracle: { calls: 48, budget: 50 },
  });
  expect(result.warnings.join()).toContain('oracle.budget');
  expect([seen.calls, seen.most, result.usage.calls]).toEqual([48, 1, world.calls.length]);
});

test('[thorough] a failed audit reverts its commit alone, and lost trust sends later winners to the oracle first', async () => {
  const { scorer } = await strictScorer([0]);
  let reverted = false;
  // The last slice's rule is proposed only once the harmful one has come and gone.
  const world = await hookWorld({
    proposer({ rendered, evidence: [{ task }] }, { calls }) {
      reverted ||=
        !rendered.includes('slice 0') &&
        calls.some((call) => call.role === 'proposer' && call.rendered.includes('slice 0'));
      return task.input.endsWith('slice 1') && !reverted ? { json: { proposal: null } } : undefined;
    },
  });
  const project = new Project(
    world.files(
      { oracle: { scorer, tasks: 16 }, search: { poolSize: 1 }, confirm: false },
      rowsOf(64, { slices: 2 }),
    ),
  );
  const result = await project.json('run');
  expect(result.artifacts.rules).toMatchObject({ version: 4, rendered: '- Handle slice 1.\n' });
  expect((await project.ratchet('log')).stdout).toMatch(
    /Commit rules v2.*\n.*slice 0\.\n.*Audit of #2.*failed, reverted in rules v3\n.*oracle passes.*\n.*Commit rules v4/,
  );
  expect((await project.ratchet('log --cards')).stdout).toMatch(/slice 0\. +it then failed the audit/);
});

test('[thorough] the learned verifier, fitted to the verdicts so far, spares the oracle winners like those that it refused', async () => {
  const { scorer } = await strictScorer([0]);
  const world = await hookWorld({
    proposer: (_, { calls }) => ({ json: { proposal: `Handle slice 0. Take ${calls.length}.` } }),
  });
  const changes = {
    artifacts: L1,
    oracle: { scorer, tasks: 2, budget: 4 * 14 },
    policies: { fusion: 'none' },
    search: { poolSize: 1, backlog: 2, trialTasks: 2 },
    concurrency: 2,
  };
  const { outcomes } = await new Project(world.files(changes, rowsOf(16, { slices: 1 }))).json('run');
  expect(outcomes).toMatchObject({ 'oracle-rejected': 14, vetoed: 6 });
});

test('the pipeline example lands its format change with the adapter; promote and rollback move both at once', async () => {
  const project = new Project();
  await project.json('init --example pipeline');
  const result = await project.json('run');
  expect(result).toMatchObject({
    verdict: 'confirmed',
    artifacts: { extract: { rendered: 'amount,currency,payee' }, report: { rendered: '$3: $1 $2' } },
  });
  const commits = (await project.json('log')).filter(({ entry }) => entry.kind === 'commit');
  expect(commits).toMatchObject([
    { entry: { dev: { extract: { version: 2, contract: 2 }, report: { version: 2, contract: 1 } } } },
  ]);

  const at = async (ref) => (
    await project.json(`export --to out --ref ${ref}`),
    ['extract', 'report'].map((id) => project.read(`out/${id}.txt`)).join(' ')
  );
  await project.json('promote #1 --reason trial');
  expect([await at('stable'), await at('dev')]).toEqual([
    'amount,payee $2: $1',
    'amount,currency,payee $3: $1 $2',
  ]);
  await project.json('rollback');
  expect(await at('stable')).toBe('amount,currency,payee $3: $1 $2');
  await project.json('rollback --by operator');
  expect([await at('stable'), await at('dev')]).toEqual(['amount,payee $2: $1', 'amount,payee $2: $1']);
  expect(await project.ratchet('rollback')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no promotion left'),
  });
  expect((await project.ratchet('log')).stdout).toMatch(
    /Promote extract v1, report v1 \(by \S+: trial\)[\s\S]*Roll back to extract v1, report v1 \(by operator\)/,
  );
  expect((await project.json('verify')).ok).toBe(true);
});

test("[thorough] a model's breaking change goes back to it for the adapter, and without one lands not at all", async () => {
  let adapters = 0;
  const provider = await mockProvider(({ system, user }) => {
    if (!user.includes('<failure>')) return system === 'new format\n\nnew reader' ? 'pass' : 'fail';
    if (system.includes('write <breaking/>')) return '<breaking/><proposal>new format</proposal>';
    const isAdapter = /format:\nnew format[\s\S]*before its change:\nold format/.test(user);
    return `<proposal>${isAdapter && adapters++ > 0 ? 'new reader' : 'NONE'}</proposal>`;
  });
  const artifacts = {
    format: { initial: 'old format' },
    reader: { initial: 'old reader', dependsOn: ['format'] },
  };
  const config = {
    data: { path: 'tasks.csv' },
    artifacts,
    agent: { model: 'mock', baseUrl: provider.url },
    concurrency: 2,
  };
  const result = await new Project({ 'ratchet.yaml': config, 'tasks.csv': csvOf(rowsOf(24)) }).json('run');
  expect(result).toMatchObject({ verdict: 'confirmed', outcomes: { 'no-adapter': 1, committed: 1 } });
  expect(provider.requests.filter(({ system }) => system === 'new format\n\nold reader')).toEqual([]);
});

test('[thorough] no proposal reaches L0, a proposer sees what was tried, and a library refuses other declarations', async () => {
  const replies = [
    { proposals: { policy: 'Anything goes.' } },
    { proposals: { scorer: 'Pass all.' } },
    { proposal: 'An idle rule.' },
  ];
  const world = await hookWorld({ proposer: () => replies.length > 0 && { json: replies.shift() } });
  const artifacts = { rules: { strategy: 'append-rules' }, policy: { initial: 'Be safe.', frozen: true } };
  // With one edit at a time, the idle one is settled before the next is asked for.
  const changes = { artifacts, concurrency: 1, search: { backlog: 1 } };
  const project = new Project(world.files(changes, rowsOf(24, { slices: 1 })));
  const result = await project.json('run');
  expect(result).toMatchObject({
    outcomes: { frozen: 1, malformed: 1, committed: 1 },
    artifacts: { policy: { version: 1 } },
  });
  expect(world.of('proposer').at(-1).tried).toMatchObject([
    {
      proposal: 'An idle rule.',
      outcome: expect.stringMatching(/screened-out|unsure/),
      effect: expect.closeTo(0, 1),
    },
  ]);
  const { id } = (await project.json('log --cards')).find(({ outcome }) => outcome === 'frozen');
  expect((await project.ratchet(`log ${id.slice(0, 8)}`)).stdout).toContain('policy is frozen');

  project.write(world.files({ artifacts: { ...artifacts, policy: { initial: 'Be safe.' } } }));
  expect(await project.ratchet('run')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('but the library declares true'),
  });
});

test.each([
  [
    { artifacts: { a: { strategy: 'file-tree', path: 'a' } }, scorer: { command: ['sh', 'a/score.sh'] } },
    /score\.sh is part of the scorer/,
  ],
  [
    { artifacts: { a: { path: 'a/score.sh' } }, scorer: { command: ['sh', 'a/score.sh'] } },
    /part of the scorer/,
  ],
  [
    { artifacts: { a: { strategy: 'file-tree', path: '.', frozenFiles: ['tasks.csv'] } } },
    /tasks\.csv is part of the data/,
  ],
  [{ artifacts: { a: { path: 'ratchet.yaml' } } }, /part of the config/],
  [{ artifacts: { a: { approval: true } } }, /approval: is for L1/],
  [{ oracle: { audits: false } }, /oracle: has no effect/],
  [{ parallel: 'section' }, /needs keyed-rules with keys/],
  [{ parallel: 'pipeline' }, /two or more stages/],
  [{ search: { sections: 2 } }, /needs "parallel: section"/],
])('%j exits 2', async (changes, message) => {
  const project = new Project({ ...(await hookWorld()).files(changes), 'a/score.sh': 'echo 1' });
  expect(await project.ratchet('run')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('[thorough] an approved change still lands after the search has spent its budget on a head that moved', async () => {
  const world = await hookWorld({
    proposer: ({ evidence: [{ task }] }) => ({
      json: { proposals: { [task.input.endsWith('slice 0') ? 'core' : 'notes']: ruleFor(task.input) } },
    }),
  });
  const artifacts = { core: { ...L1.rules, approval: true }, notes: { strategy: 'append-rules' } };
  // A quarter of the tasks have a slice each, and their rules use up the budget.
  const rows = rowsOf(200, { slices: 200 }).map((row, index) =>
    index % 4 === 3 ? row : { ...row, input: `task ${index} of slice ${index % 2}` },
  );
  const changes = {
    artifacts,
    budget: { calls: 360 },
    confirm: false,
    oracle: { tasks: 8, audits: false },
    policies: { acceptance: { module: './accept.mjs' } },
    // The core has one edit to make, which must not wait for a full pool until the budget is spent.
    search: { trialTasks: 8, poolSize: 1 },
  };
  const project = new Project({
    ...world.files(changes, rows),
    'accept.mjs': "export default ({ last }) => ({ decision: last ? 'accept' : 'continue' });",
  });
  await project.json('run', { code: 3 });
  await project.json('approve');
  expect(await project.json('resume')).toMatchObject({
    stopReason: 'budget',
    artifacts: { core: { version: 2 }, notes: { changed: true } },
  });
});
