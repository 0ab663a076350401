import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../support/project';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const ONE_RULE = rowsOf(32, { slices: 1 });

/** A world that stops answering after `calls` calls, so that a fault meets calls in flight. */
async function stallingWorld(calls) {
  const stall = latch();
  const hold = async (_, world) => void (world.calls.length > calls && (await stall.opened));
  const world = await hookWorld({ agent: hold, proposer: hold });
  return Object.assign(world, {
    stalled: () => until(() => world.calls.length > calls),
    release: stall.open,
  });
}

test('after kill -9 of everything, the same command finishes within budget and repeats only the calls in flight', async () => {
  const world = await stallingWorld(120);
  const project = new Project(world.files({ budget: { calls: 400 } }, rowsOf(200, { slices: 50 })));
  const first = project.start('run');
  await world.stalled();
  await Promise.all([first.kill(), project.killServer()]);
  world.release();

  const result = await project.json('run');
  expect(result).toMatchObject({ status: 'completed', stopReason: 'budget' });
  expect(await project.json('list')).toHaveLength(1);
  expect(result.usage.calls).toBeLessThanOrEqual(400);
  expect(world.calls.length - result.usage.calls).toBeGreaterThanOrEqual(1);
  expect(world.calls.length - result.usage.calls).toBeLessThanOrEqual(4);
  expect(await project.json('verify')).toMatchObject({ ok: true });
});

test('[thorough] a server that a crash orphaned is adopted, and stopped at the end', async () => {
  const world = await stallingWorld(12);
  const project = new Project(world.files({}, ONE_RULE));
  const first = project.start('run');
  await world.stalled();
  await first.kill();
  const [orphan, calls] = [project.server(), world.calls.length];
  expect((await project.ratchet('status')).stderr).toContain('No process is working on this run');

  const second = project.start('run --require confirmed');
  await until(() => world.calls.length > calls);
  expect(project.server()).toEqual(orphan);
  world.release();
  expect((await second.ended).code).toBe(0);
  expect(project.server()).toBeUndefined();
});

test.each(['async', 'rounds'])(
  "[thorough] in %s mode a run that loses Temporal's data keeps its evidence and what it spent",
  async (mode) => {
    const world = await stallingWorld(150);
    const project = new Project(world.files({ mode, budget: { calls: 400 } }, rowsOf(200, { slices: 25 })));
    const first = project.start('run');
    await world.stalled();
    await Promise.all([first.kill(), project.killServer()]);
    rmSync(join(project.home, 'temporal'), { recursive: true });
    world.release();

    const { verdict, usage } = await project.json('run');
    expect([verdict, usage.calls <= 400]).toEqual(['confirmed', true]);
    expect(world.calls.length - usage.calls).toBeGreaterThanOrEqual(1);
    expect(world.calls.length - usage.calls).toBeLessThanOrEqual(4);
    // Every proposal that was paid for has had its outcome.
    expect(await project.json('log --cards')).toHaveLength(usage.proposals);
  },
);

test("[thorough] a change that waits for a person outlasts Temporal's data, and is not tried again", async () => {
  const world = await hookWorld();
  const artifacts = { rules: { strategy: 'append-rules', blastRadius: 0.6, approval: true } };
  const project = new Project(world.files({ artifacts }, rowsOf(32, { slices: 1 })));
  const { approvals, oracle } = await project.json('run', { code: 3 });
  rmSync(join(project.home, 'temporal'), { recursive: true });
  const calls = world.calls.length;
  expect(await project.json('resume', { code: 3 })).toMatchObject({ approvals, usage: { calls } });
  expect(world.calls).toHaveLength(calls);

  rmSync(join(project.home, 'temporal'), { recursive: true });
  await project.json('approve');
  expect(await project.json('resume')).toMatchObject({
    verdict: 'confirmed',
    oracle,
    outcomes: { committed: 1 },
  });
});

test('[thorough] a server that dies under a run is replaced', async () => {
  const world = await stallingWorld(12);
  const project = new Project(world.files({}, ONE_RULE));
  const run = project.start('run --require confirmed');
  await world.stalled();
  process.kill(project.server().pid, 'SIGKILL');
  world.release();
  expect((await run.ended).code).toBe(0);
});

test('[thorough] two runs in one home share the server', async () => {
  const world = await stallingWorld(0);
  const project = new Project({
    ...world.files({}, ONE_RULE),
    'other.yaml': world.config({ name: 'other' }),
  });
  const runs = [project.start('run --require confirmed')];
  await world.stalled();
  const server = project.server();
  runs.push(project.start('run other.yaml --require confirmed'));
  await until(() => runs[1].output.stderr.includes('starts from'));
  expect(project.server()).toEqual(server);
  world.release();
  expect((await Promise.all(runs.map(({ ended }) => ended))).map(({ code }) => code)).toEqual([0, 0]);
  expect(project.server()).toBeUndefined();
});

test('[thorough] Ctrl-C keeps the calls in flight, says how to go on, and leaves no server', async () => {
  const world = await stallingWorld(12);
  const project = new Project(world.files({}, ONE_RULE));
  const run = project.start('run --id r1');
  await world.stalled();
  void run.kill('SIGINT');
  await until(() => run.output.stderr.includes('Stopping once'));
  world.release();
  expect(await run.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('ratchet resume r1') });
  expect(project.server()).toBeUndefined();

  expect(await project.json('resume')).toMatchObject({
    verdict: 'confirmed',
    usage: { calls: world.calls.length },
  });
});
