import { setTimeout as sleep } from 'node:timers/promises';
import { Project } from '../support/project';
import { ifThorough } from '../support/thorough';
import { until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const ENDLESS = rowsOf(2000, { slices: 500 });

test.each([['calls', 150, 1], ...ifThorough(['tokens', 1500, 10]), ['usd', 0.15, 0.001]])(
  'a budget of %s is used, final test included, and never exceeded',
  async (key, limit, perCall) => {
    const world = await hookWorld();
    const result = await new Project(
      world.files({ budget: { [key]: limit }, concurrency: 8 }, rowsOf(96, { slices: 12 })),
    ).json('run');
    expect(result).toMatchObject({ stopReason: 'budget', test: { look: 1 } });
    expect(result.usage[key]).toBeCloseTo(world.calls.length * perCall, 6);
    expect(result.usage[key]).toBeLessThanOrEqual(limit);
    expect(result.usage[key]).toBeGreaterThan(0.6 * limit);
  },
);

test('[thorough] a budget of minutes ends a search that has no other limit', async () => {
  const world = await hookWorld({ agent: () => sleep(20) });
  const result = await new Project(world.files({ budget: { minutes: 0.1 } }, ENDLESS)).json('run');
  expect(result).toMatchObject({ status: 'completed', stopReason: 'budget' });
});

test('[thorough] a dollar budget stops at a hook that reports no usage', async () => {
  const world = await hookWorld({ agent: () => ({ json: { output: 'fail' } }) });
  const result = await new Project(world.files({ budget: { usd: 1 } })).json('run', { code: 1 });
  expect(result.error).toContain('reports no usage.usd');
  expect(world.calls).toHaveLength(1);
});

test('pause, update, resume and cancel work from another terminal', async () => {
  const world = await hookWorld({ agent: () => sleep(100) });
  const project = new Project(world.files({ concurrency: 2, budget: { calls: 50_000 } }, ENDLESS));
  const run = project.start('run --id r1');
  await until(() => world.calls.length > 5);
  await project.json('status --require confirmed', { code: 5 });

  expect(await project.json('pause')).toMatchObject({
    status: 'paused',
    usage: { calls: world.calls.length },
  });
  expect((await run.ended).code).toBe(3);
  const calls = world.calls.length;
  expect(await project.json('update --budget calls=60000')).toMatchObject({
    status: 'paused',
    budget: { calls: 60_000 },
  });
  expect([world.calls.length, world.mostInFlight]).toEqual([calls, 2]);

  const resumed = project.start('resume r1 --concurrency 5');
  await until(() => world.mostInFlight === 5);
  const watcher = project.start('watch --json');
  await project.json('update --concurrency 7');
  await until(() => world.mostInFlight === 7);

  expect(await project.json('cancel')).toMatchObject({
    status: 'cancelled',
    stopReason: 'cancelled',
    test: null,
  });
  expect(JSON.parse((await watcher.ended).stdout).status).toBe('cancelled');
  expect((await resumed.ended).code).toBe(0);
  expect([world.mostInFlight, project.server()]).toEqual([7, undefined]);
  expect(await project.ratchet('update --concurrency 1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has ended'),
  });
});

test('[thorough] a slot that keeps failing while others succeed is retired, and its outage is no score', async () => {
  let cursed;
  const world = await hookWorld({
    agent: ({ rolloutId }) => ((cursed ??= rolloutId) === rolloutId ? { status: 503, json: {} } : sleep(60)),
  });
  const project = new Project(
    world.files({ retry: { pauseAfterSeconds: 1 }, budget: { calls: 600 } }, rowsOf(200, { slices: 25 })),
  );
  const { code, stdout, stderr } = await project.ratchet('run --json');
  expect(stderr).toContain('retired 1 slot');
  expect([code, JSON.parse(stdout).warnings]).toEqual([0, []]);
});
