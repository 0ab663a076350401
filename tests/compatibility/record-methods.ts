// Adds a home and its backup, with a finished and a paused run of each method. docs/compatibility.md says how.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { mockProvider } from '../support/provider';
import { packedHome } from '../support/stored-home';
import { latch } from '../support/waiting';
import { CONFIGS, FOLDER, methodsProject, playMethods } from './method-runs';

/** Whether a request meets a revoked key, which pauses its run in the middle of a step. */
function refusals() {
  const overtaken = latch();
  let reviews = 0;
  return {
    descent: (_, answered) => answered >= 4,
    // One node is written and run but has no review, and a later one is finished.
    async tree({ system }) {
      const review = system.startsWith('You review') && ++reviews;
      if (review === 4) overtaken.open();
      if (review === 3) await overtaken.opened;
      return review === 3;
    },
    // In the last debate of the second generation.
    population: (_, answered, whole) => answered >= whole - 3,
    // In the second episode.
    decide: (_, answered) => answered >= 6,
  };
}

test('records a home and its backup', async () => {
  const [play, isRefused, answered] = [playMethods(1), refusals(), {}];
  let id;
  const provider = await mockProvider(async (request) => {
    const method = request.json.model;
    if (
      id.endsWith('paused') &&
      (await isRefused[method](request, answered[id], answered[`${method}-finished`]))
    )
      return { status: 401, json: { error: { message: 'The key is revoked' } } };
    answered[id]++;
    return play(request);
  });
  const project = methodsProject(provider);
  for (const [ending, code] of Object.entries({ finished: 0, paused: 3 })) {
    // Temporal's data then hold only the workflows that are still running.
    rmSync(join(project.home, 'temporal'), { recursive: true, force: true });
    for (const method of Object.keys(CONFIGS)) {
      answered[(id = `${method}-${ending}`)] = 0;
      await project.json(`run ${id}.json --id ${id}`, { code });
    }
  }

  const list = await project.json('list');
  expect(list.filter(({ status }) => status === 'paused')).toHaveLength(Object.keys(answered).length / 2);
  await project.json('backup backup.tar');
  const backup = { 'backup.tar': readFileSync(join(project.folder, 'backup.tar'), 'latin1') };
  const content = JSON.stringify({ home: packedHome(project), backup, list, answered });
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(FOLDER, `${process.env.RECORD_HOME}.json.br`), brotliCompressSync(content, { params }));
});
