import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CONTROL_QUEUE } from '../../core/names';
import { describeWithMinio, minio } from '../support/minio';
import { filesUnder, Project } from '../support/project';
import { temporalFor } from '../support/temporal';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

describeWithMinio('with MinIO', () => {
  test('a finished run goes from a folder to S3 and back, with the same ledger', async () => {
    const [world, { env: aws }] = await Promise.all([hookWorld(), minio()]);
    const project = new Project(world.files({}, rowsOf(36, { slices: 3 })));
    const env = { ...aws, RATCHET_STORE: 's3://bucket/prefix' };
    const state = (options) =>
      Promise.all(['log', 'verify', 'status'].map((command) => project.json(command, options)));
    await project.json('run');
    const before = await state();
    expect(before).toMatchObject([expect.any(Array), { ok: true }, { verdict: 'confirmed' }]);
    const made = await project.ratchet('backup folder.tar --json');
    expect(made.stderr).toContain(`Made the keyring ${process.env.RATCHET_KEYS}/backups.json`);
    const { objects, bytes } = JSON.parse(made.stdout);
    rmSync(project.home, { recursive: true });

    await project.json('restore folder.tar', { env });
    expect(await state({ env })).toEqual(before);
    expect(await project.ratchet('restore folder.tar', env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not empty'),
    });
    await project.json('backup s3.tar', { env });
    expect(await project.json('restore s3.tar')).toMatchObject({ objects, bytes, unfinishedRuns: [] });
    expect(await state()).toEqual(before);
  });
});

test('[thorough] a run that was backed up as it went goes on after a restore, beside Temporal data that are ahead', async () => {
  const [first, second] = [latch(), latch()];
  const hold = async (_, { calls }) => {
    if (calls.length > 120) await second.opened;
    else if (calls.length > 60) await first.opened;
  };
  const world = await hookWorld({ agent: hold, proposer: hold });
  const project = new Project(world.files());
  const run = project.start('run --id r1');
  await until(() => world.calls.length > 60);
  const idsOf = (calls) => calls.flatMap(({ rolloutId }) => rolloutId ?? []);
  const journal = filesUnder(join(project.home, 'store/default/journal')).join();
  const answered = idsOf(world.calls).filter((id) => journal.includes(id));
  expect(answered.length).toBeGreaterThan(10);
  await project.json('backup going.tar');
  first.open();
  await until(() => world.calls.length > 120);

  await run.kill();
  rmSync(join(project.home, 'store'), { recursive: true });
  second.open();
  const restored = await project.ratchet('restore going.tar');
  expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining('ratchet resume r1') });
  expect(readdirSync(project.home).join()).toContain('temporal.set-aside');
  expect(await project.json('verify')).toMatchObject({ ok: true });

  const from = world.calls.length;
  expect(await project.json('run')).toMatchObject({ id: 'r1', verdict: 'confirmed' });
  expect(idsOf(world.calls.slice(from)).filter((id) => answered.includes(id))).toEqual([]);
  expect(await project.json('verify')).toMatchObject({ ok: true });
});

test("a restore is refused while a process uses the home, or a cluster runs the old store's workflows", async () => {
  const project = new Project({ 'old/default/notes': 'text' });
  await project.json('backup old.tar', { env: { RATCHET_STORE: `file://${project.folder}/old` } });
  const { address, client } = await temporalFor(project);
  expect((await project.ratchet('restore old.tar')).stderr).toContain('is using the home');

  const env = { TEMPORAL_ADDRESS: address };
  const open = async () => (await client.workflow.count("ExecutionStatus='Running'")).count;
  const stale = await client.workflow.start('merge', { workflowId: 'stale', taskQueue: CONTROL_QUEUE });
  await until(async () => (await open()) === 1);
  expect(await project.ratchet('restore old.tar', env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('still runs workflows'),
  });
  expect(existsSync(join(project.home, 'store'))).toBe(false);
  await stale.terminate();
  await until(async () => (await open()) === 0);
  expect(await project.json('restore old.tar', { env })).toMatchObject({ objects: 1 });
});
