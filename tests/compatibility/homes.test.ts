import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Ratchet } from '../../client';
import { reserveBudget } from '../../client/tenancy/tenant-budget';
import { experienceNames } from '../../infra/receipts/receipts';
import { Archive } from '../../infra/store/archive';
import { openStore } from '../../infra/store/open-store';
import { outcomeOf } from '../../methods/decide/decision';
import { parsePolicy } from '../../methods/decide/policy';
import { search } from '../../methods/decide/puct';
import { mockProvider } from '../support/provider';
import { openHome, storedHomes, WAITING_RUN } from '../support/stored-home';
import { ifThorough } from '../support/thorough';

describe.each(storedHomes())('the home stored as %s', (label) => {
  test('prints what it printed then, and every hash in it holds', async () => {
    const { project, printed } = openHome(label);
    for (const [command, then] of Object.entries(printed))
      expect(await project.json(command)).toMatchObject(then);
    const ratchet = new Ratchet({ home: project.home });
    for (const name of await ratchet.libraries())
      expect(await (await ratchet.library(name)).verify()).toMatchObject({ library: name, ok: true });
  });

  // Training believes a search only if it comes out the same again.
  test('has experience that still replays', async () => {
    const archive = new Archive(openStore(undefined, openHome(label).project.home), 'default');
    const names = await experienceNames(archive, 'incidents');
    expect(names.length).toBeGreaterThan(12);
    for (const name of names) {
      const { payload } = await archive.read(`libraries/incidents/experience/${name}`);
      const found = search(
        await archive.value(payload.scenario),
        parsePolicy(await archive.text(payload.policy)),
        payload,
      );
      expect(outcomeOf(found)).toMatchObject({ path: payload.path, reward: payload.reward });
    }
  });

  async function resumable() {
    const provider = await mockProvider();
    const { project, printed } = openHome(label, { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: 'none' });
    return { provider, project, before: printed.list.find(({ id }) => id === 'waiting') };
  }

  test('is still listed with damaged records, which "verify" names', async () => {
    const { project, printed } = openHome(label);
    const runs = join(project.home, 'store/default/runs');
    const [hurt, lost] = [
      printed.list.find(({ id }) => id === 'waiting'),
      printed.list.find(({ id }) => id !== 'waiting'),
    ];
    const records = readdirSync(join(runs, hurt.id, 'progress')).sort();
    const damaged = [
      `${lost.id}/spec`,
      ...[records[0], records.at(-1)].map((name) => `${hurt.id}/progress/${name}`),
    ];
    for (const key of damaged) truncateSync(join(runs, key), 10);
    expect((await project.json('list')).map(({ id }) => id)).toEqual(
      printed.list.flatMap(({ id }) => (id === lost.id ? [] : id)),
    );
    expect((await project.json('verify --library waiting', { code: 1 })).problems).toEqual(
      damaged.map((key) => `runs/${key} in the store is damaged`),
    );
    const library = await new Ratchet({ home: project.home }).library('waiting');
    expect(await library.approvals()).toMatchObject([{ run: 'waiting' }]);
  });

  test("counts a run against its tenant's budget although its spec is damaged", async () => {
    const { project } = openHome(label);
    const archive = new Archive(openStore(undefined, project.home), 'default');
    const spec = { ...(await archive.read('runs/waiting/spec')), id: 'new' };
    const refusal = () =>
      reserveBudget(archive, { calls: 1e6 }, spec, { calls: 1e6 }).catch(({ message }) => message);
    const before = await refusal();
    truncateSync(join(project.home, 'store/default/runs/rules/spec'), 10);
    expect([before, await refusal()]).toEqual([expect.stringContaining('has left'), before]);
  });

  // "run" finds the run only if no default that has been added since makes its config look changed.
  test.each([['whole', 'run config.json --id waiting'], ...ifThorough(['truncated', 'resume waiting'])])(
    'has a paused run that finishes with its approval, when its Temporal data are %s, by "%s"',
    async (data, command) => {
      const { provider, project, before } = await resumable();
      project.write({ 'config.json': WAITING_RUN });
      if (data === 'truncated') truncateSync(join(project.home, 'temporal/temporal.db'), 20_000);
      await project.json(`approve ${before.approvals[0].id} --library waiting`);
      const after = await project.json(command);
      expect([after.verdict, after.usage.calls, after.oracle, after.outcomes.committed]).toEqual([
        'confirmed',
        before.usage.calls + provider.requests.length,
        before.oracle,
        1,
      ]);
    },
  );
});
