import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ratchet } from '../../client';
import { environmentOf } from '../../client/environment';
import { COLLECTION_LEASE_MS, collectionsOf } from '../../infra/store/collections';
import { afterTest } from '../support/cleanup';
import { filesUnder, Project } from '../support/project';
import { csvOf, hookWorld, rowsOf } from '../support/world';

test('[thorough] a finished run is read, compared, exported and verified without Temporal', async () => {
  const world = await hookWorld();
  const artifacts = { rules: { strategy: 'append-rules', path: 'prompt.md' } };
  const project = new Project({ ...world.files({ artifacts }), 'prompt.md': '\ufeffCafé rules\r\n' });
  const result = await project.json('run --id r1');
  rmSync(join(project.home, 'temporal'), { recursive: true });

  // The candidates that lost are garbage; everything below must still work without them.
  const garbage = await project.json('gc --dry-run');
  expect([garbage.blobs > 0, await project.json('gc'), (await project.json('gc')).blobs]).toEqual([
    true,
    garbage,
    0,
  ]);

  expect((await project.ratchet('list')).stdout).toMatch(/r1 +completed +confirmed +\+1\.000/);
  expect((await project.ratchet('log')).stdout).toMatch(
    /Start run r1[\s\S]*Commit rules v2[\s\S]*look 1[\s\S]*Confirmed/,
  );
  expect((await project.ratchet('diff')).stdout).toContain('+- Handle slice 3.');
  const cards = await project.json('log --cards');
  expect(cards.filter(({ outcome }) => outcome === 'committed')).toHaveLength(6);
  expect(new Set(cards.map(({ id }) => id)).size).toBe(result.usage.proposals);

  // The exported bytes are the ones that the last test rollout was given.
  const { backup } = await project.json('export --to .');
  expect(project.read('prompt.md')).toBe(
    world.calls.findLast(({ rendered }) => rendered.includes('Handle')).rendered,
  );
  expect(readFileSync(join(backup, 'prompt.md'), 'utf8')).toBe('\ufeffCafé rules\r\n');
  expect(await project.json('run --id r1')).toEqual(result);

  project.write({ 'prompt.md': 'Edited since' });
  expect(await project.ratchet('export --to .')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(await project.ratchet('run --id r1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('prompt.md'),
  });
  await project.json('export --to . --force --ref 1');
  expect(project.read('prompt.md')).toBe('Café rules\r\n');
  project.write({ 'tasks.csv': csvOf(rowsOf(80)) });
  expect(await project.ratchet('run --id r1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("the data's rows"),
  });

  await expect(project.json('export --to history --git --force')).rejects.toThrow('--force has no effect');
  await project.json('export --to history --git');
  const commits = execFileSync('git', ['-C', join(project.folder, 'history'), 'rev-list', '--count', 'main']);
  expect([Number(commits), project.read('history/prompt.md')]).toEqual([
    result.artifacts.rules.version,
    result.artifacts.rules.rendered,
  ]);

  const blob = filesUnder(project.home).find(
    (file) => file.includes('/blobs/') && readFileSync(file, 'utf8') === result.artifacts.rules.rendered,
  );
  writeFileSync(blob, 'tampered');
  expect((await project.json('verify', { code: 1 })).problems).toEqual([
    expect.stringContaining('does not match its hash'),
  ]);
});

test('a collection that was killed holds a new run up only until its lease ends', async () => {
  const world = await hookWorld();
  const { home, folder } = new Project(world.files());
  // What a collection writes as it begins, and leaves behind if it never ends.
  const began = Date.now();
  await collectionsOf(environmentOf({ home }).archive).createOrAdopt(1, { running: true, at: began });

  const clock = jest.spyOn(Date, 'now');
  afterTest(() => clock.mockRestore());
  const onNotice = jest.fn(() => clock.mockReturnValue(began + COLLECTION_LEASE_MS + 1));
  clock.mockReturnValue(began);
  const { created } = await new Ratchet({ home, onNotice }).open(folder);
  expect([created, onNotice.mock.calls]).toEqual([true, [['Waiting for a garbage collection to end…']]]);
});
