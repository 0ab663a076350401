import { setTimeout as sleep } from 'node:timers/promises';
import { Ratchet } from '../../client';
import { hashBytes } from '../../infra/store/hashing';
import { Project } from '../support/project';
import { temporalFor } from '../support/temporal';
import { latch, until } from '../support/waiting';
import { csvOf, hookWorld, rowsOf, ruleFor } from '../support/world';

const ARTIFACTS = {
  core: { strategy: 'append-rules', blastRadius: 0.6 },
  notes: { strategy: 'append-rules' },
};
const sliceOf = (input) => Number(/slice (\d+)/.exec(input)[1]);

/** Runs on one library, each with two slices of its own. An even slice needs a rule in L1, and an odd one in L2. */
async function sharedLibrary(names, agent, changes = {}) {
  const world = await hookWorld({
    agent,
    proposer: ({ evidence: [{ task }] }) => ({
      json: { proposals: { [sliceOf(task.input) % 2 ? 'notes' : 'core']: ruleFor(task.input) } },
    }),
  });
  const project = new Project();
  for (const [index, name] of names.entries()) {
    const rows = rowsOf(32 * names.length * 2, { slices: 2 * names.length })
      .filter(({ input }) => Math.floor(sliceOf(input) / 2) === index)
      .slice(0, 32);
    const config = {
      name,
      library: 'shared',
      data: { path: `${name}.csv` },
      artifacts: ARTIFACTS,
      confirm: false,
      search: { poolSize: 1 },
      oracle: { tasks: 8, audits: false },
      concurrency: 2,
    };
    project.write({
      [`${name}.yaml`]: world.config({ ...config, ...changes }),
      [`${name}.csv`]: csvOf(rows),
    });
  }
  const ratchet = new Ratchet({ home: project.home });
  /** The artifacts of a request whose text the ledger has never held. */
  const uncommittedIn = async (artifacts) => {
    const records = await (await ratchet.library('shared')).log();
    const held = records.flatMap(({ entry }) =>
      Object.entries(entry.dev ?? {}).map(([id, { blob }]) => `${id}/${blob}`),
    );
    return Object.keys(artifacts).filter((id) => !held.includes(`${id}/${hashBytes(artifacts[id])}`));
  };
  return { world, project, uncommittedIn, statusOf: async (id) => (await ratchet.run(id)).status() };
}

test('three runs share a library: L1 evaluations never overlap, L2 ones do, and no update is lost', async () => {
  const inFlight = { core: [], notes: [] };
  const most = { core: 0, notes: 0 };
  const together = latch();
  const { project, uncommittedIn } = await sharedLibrary(['a', 'b', 'c'], async ({ artifacts, task }) => {
    const [id] = await uncommittedIn(artifacts);
    if (id === undefined) return;
    inFlight[id].push(artifacts[id]);
    most[id] = Math.max(most[id], new Set(inFlight[id]).size);
    // L2 candidates wait for each other, which they could not if anything serialised them.
    if (most.notes > 1) together.open();
    await (id === 'notes' ? together.opened : sleep(40 + 20 * sliceOf(task.input)));
    inFlight[id].splice(inFlight[id].indexOf(artifacts[id]), 1);
  });
  await temporalFor(project, { 'limit.historyCount.suggestContinueAsNew': 120 });
  await Promise.all(['a', 'b', 'c'].map((name) => project.json(`run ${name}.yaml`)));

  expect([most.core, most.notes > 1]).toEqual([1, true]);
  const rulesIn = async (id) =>
    (await project.json('diff stable dev'))
      .find(({ artifact }) => artifact === id)
      .patch.match(/(?<=\+- Handle slice )\d/g)
      .sort();
  expect([await rulesIn('core'), await rulesIn('notes')]).toEqual([
    ['0', '2', '4'],
    ['1', '3', '5'],
  ]);
  const entries = (await project.json('log')).map(({ entry }) => entry);
  const cleared = entries.filter(({ kind, passed }) => kind === 'oracle' && passed).map(({ diff }) => diff);
  expect(
    entries
      .filter(({ kind, dev }) => kind === 'commit' && dev.core)
      .map(({ diff }) => cleared.includes(diff)),
  ).toEqual([true, true, true]);
  expect(await project.json('verify')).toMatchObject({ ok: true, prepared: 0 });
});

test.each(['killed', 'paused'])(
  '[thorough] the gate shows in status, and passes on when its holder is %s',
  async (fate) => {
    const [held, release] = [latch(), latch()];
    const { world, project, uncommittedIn, statusOf } = await sharedLibrary(
      ['a', 'b'],
      async ({ artifacts, task }) => {
        if (sliceOf(task.input) > 1 || !(await uncommittedIn(artifacts)).includes('core')) return;
        held.open();
        await release.opened;
      },
    );
    const first = project.start('run a.yaml --id a');
    await held.opened;
    const second = project.json('run b.yaml --id b');
    await until(async () => (await statusOf('b').catch(() => undefined))?.gate.queue.length > 0);
    expect((await project.ratchet('status b')).stdout).toMatch(
      /L1 gate +held by a \(core\); waiting: b \(core\)/,
    );
    expect(world.of('agent').filter(({ artifacts }) => artifacts.core.includes('slice 2'))).toEqual([]);

    const stopped = fate === 'killed' ? first.kill() : project.json('pause a');
    if (fate === 'paused') await until(() => first.output.stderr.includes('pausing'));
    release.open();
    await stopped;
    expect((await second).artifacts.core.rendered).toBe('- Handle slice 2.\n');
    expect((await project.json('resume a')).artifacts.core.rendered).toBe(
      '- Handle slice 2.\n- Handle slice 0.\n',
    );
  },
);

test('[thorough] a change that waits for a person frees the gate, and lands only once approved', async () => {
  const artifacts = { ...ARTIFACTS, core: { ...ARTIFACTS.core, approval: true } };
  const { project } = await sharedLibrary(['a', 'b'], undefined, { artifacts });
  const [a, b] = await Promise.all(
    ['a', 'b'].map((name) => project.json(`run ${name}.yaml --id ${name}`, { code: 3 })),
  );
  expect(a).toMatchObject({
    pauseReason: expect.stringContaining('ratchet approve'),
    artifacts: { core: { version: 1 } },
  });
  expect((await project.ratchet('diff --pending')).stdout).toMatch(
    /^(?=[\s\S]*\+- Handle slice 0)(?=[\s\S]*\+- Handle slice 2)/,
  );
  expect(await project.ratchet('approve')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('name one'),
  });

  await project.json(`reject ${b.approvals[0].id} --by reviewer --reason risky`);
  await project.json(`approve ${a.approvals[0].id}`);
  const results = await Promise.all(['a', 'b'].map((name) => project.json(`resume ${name}`)));
  expect(results).toMatchObject([
    { artifacts: { core: { rendered: '- Handle slice 0.\n' } } },
    { status: 'completed', outcomes: { declined: 1 } },
  ]);
  expect((await project.ratchet('log')).stdout).toMatch(/Reject change \w+ to core \(by reviewer: risky\)/);
});

test('[thorough] a run that dies in the queue, with all of its slots taken, does not keep the gate', async () => {
  const [held, release] = [latch(), latch()];
  const { project, uncommittedIn, statusOf } = await sharedLibrary(
    ['a', 'b'],
    async ({ artifacts, task }, { calls }) => {
      const hasProposedL1 = calls.some(({ evidence }) => evidence && sliceOf(evidence[0].task.input) === 2);
      if (sliceOf(task.input) > 1 && hasProposedL1 && (await statusOf('b')).gate.queue.length > 0)
        return new Promise(() => undefined);
      if (sliceOf(task.input) > 1) return sleep(300);
      if (!(await uncommittedIn(artifacts)).includes('core')) return;
      held.open();
      await release.opened;
    },
  );
  const first = project.json('run a.yaml --id a');
  await held.opened;
  const second = project.start('run b.yaml --id b');
  await until(async () => (await statusOf('b').catch(() => undefined))?.gate.queue.length > 0);
  await second.kill();
  release.open();
  await first;
  project.write({
    'c.yaml': {
      ...JSON.parse(project.read('b.yaml')),
      name: 'c',
      agent: { http: `${(await hookWorld()).url}/agent` },
    },
  });
  expect((await project.json('run c.yaml')).artifacts.core.rendered).toContain('slice 2');
});
