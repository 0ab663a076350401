import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ratchet } from '../../client';
import { Archive } from '../../infra/store/archive';
import { openStore } from '../../infra/store/open-store';
import { filesUnder, Project } from '../support/project';
import { openHome } from '../support/stored-home';
import { temporalFor } from '../support/temporal';
import { until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const holding = (project, text) =>
  filesUnder(join(project.home, 'store')).filter(
    (file) => file.includes(text) || readFileSync(file).includes(text),
  );

test('gc frees an old journal beside a running run, and a deleted run leaves nothing of its rows', async () => {
  let isHeld = false;
  const world = await hookWorld({
    agent: async (_, { calls }) => void (await until(() => !isHeld || calls.length < 40, 600_000)),
  });
  const agent = { http: `${world.url}/agent`, version: 1 };
  const secret = rowsOf(48).map((row) => ({ ...row, input: `confidential ${row.input}` }));
  const project = new Project(world.files({ name: 'old', agent }, secret));
  await temporalFor(project);
  const ratchet = new Ratchet({ home: project.home });
  const old = await project.json('run --id old');
  expect((await ratchet.collectGarbage({ keepDays: 1 })).journalEntries).toBe(0);

  project.write(world.files({ name: 'new', agent }));
  [isHeld, world.calls.length] = [true, 0];
  const running = project.start('run --id new --json');
  await until(() => world.calls.length >= 40);
  const archive = new Archive(openStore(undefined, project.home), 'default');
  const unnamed = await archive.putBlob('only a workflow knows of this');

  const files = filesUnder(join(project.home, 'store/default/journal')).length;
  const planned = await project.json('gc --keep-days 0 --dry-run');
  expect(filesUnder(join(project.home, 'store/default/journal')).length).toBeGreaterThanOrEqual(files);
  const swept = await project.json('gc --keep-days 0');
  expect(swept).toMatchObject({ blobs: 0, journalEntries: planned.journalEntries });
  expect([swept.journalEntries > old.usage.rollouts / 2, swept.setAside > 0]).toEqual([true, true]);
  await ratchet.collectGarbage();
  expect(await new Archive(openStore(undefined, project.home), 'default').text(unnamed)).toContain(
    'only a workflow',
  );
  await expect((await ratchet.run('new')).delete()).rejects.toThrow('has not finished');

  isHeld = false;
  const result = JSON.parse((await running.ended).stdout);
  expect(result).toMatchObject({ verdict: 'confirmed', usage: { calls: world.calls.length } });
  expect((await ratchet.collectGarbage()).setAside).toBe(0);
  expect(holding(project, 'only a workflow')).toEqual([]);

  // The old run's result is whole, down to the replies of its sealed test.
  const handle = await ratchet.run('old');
  expect(JSON.parse(JSON.stringify(await handle.status()))).toEqual(old);
  await project.json('spend-test old');
  const tested = (await handle.tasks()).tasks.map(({ after }) => after.output);
  expect(tested).toEqual(Array(old.test.tasks).fill('pass'));
  expect(
    (await (await ratchet.run('new')).tasks()).tasks
      .flatMap(({ rollouts }) => rollouts)
      .filter(({ removed }) => removed),
  ).toEqual([]);

  expect(holding(project, 'confidential').length).toBeGreaterThan(0);
  await project.json('delete old');
  expect([holding(project, 'confidential'), (await ratchet.list()).map(({ id }) => id)]).toEqual([
    [],
    ['new'],
  ]);
  for (const name of ['old', 'new'])
    expect(await (await ratchet.library(name)).verify()).toMatchObject({ ok: true });
  await expect(ratchet.open(project.folder, { id: 'old' })).rejects.toThrow('was deleted');
});

test("[thorough] after gc, every run of the first release's home has its result, its report and a sound ledger", async () => {
  const { project } = openHome('v1');
  const ratchet = new Ratchet({ home: project.home });
  const before = await ratchet.list();
  const swept = await project.json('gc --keep-days 0');
  expect([swept.journalEntries > 0, await ratchet.list()]).toEqual([true, before]);
  for (const name of await ratchet.libraries())
    expect((await (await ratchet.library(name)).verify()).problems).toEqual([]);
  for (const id of ['rules', 'tree', 'population'])
    expect((await project.json(`report ${id}`)).bytes).toBeGreaterThan(0);
  expect((await project.json('export tree --to out')).files).toHaveLength(1);
});

test("a tenant's data is deleted only when that is confirmed, and no other tenant's with it", async () => {
  const world = await hookWorld();
  const project = new Project(world.files({}, rowsOf(8)));
  await project.json('eval', { env: { RATCHET_TENANT: 'acme' } });
  const other = new Archive(openStore(undefined, project.home), 'acme-2');
  const kept = await other.putBlob('kept');

  const asked = await project.ratchet('delete --tenant acme');
  expect([asked.code, asked.stderr, holding(project, 'slice').length > 0]).toEqual([
    2,
    expect.stringContaining('--yes'),
    true,
  ]);
  expect(await project.json('delete --tenant acme --yes')).toMatchObject({ runs: 1 });
  expect([holding(project, 'slice'), holding(project, 'world'), holding(project, kept).length]).toEqual([
    [],
    [],
    1,
  ]);
  expect(existsSync(join(project.home, 'store/acme/libraries'))).toBe(false);
});
