import { Ratchet } from '../../client';
import { mockProvider } from '../support/provider';
import { unpack } from '../support/stored-home';
import { temporalFor } from '../support/temporal';
import { ifThorough } from '../support/thorough';
import { CONFIGS, methodsProject, playMethods, readRecording, recordings } from './method-runs';

const endingOf = ({ status, stopReason, verdict, training }) => ({
  status,
  stopReason,
  verdict,
  training: training?.experience,
});

describe.each(recordings())('the runs of each method stored as %s', (label) => {
  test.each(['home', ...ifThorough('backup')])(
    'open from their %s, verify, and finish with their paid work',
    async (form) => {
      const { list, answered, ...stored } = readRecording(label);
      const provider = await mockProvider(playMethods(100));
      const project = methodsProject(provider);
      unpack(project, stored[form]);
      if (form === 'backup') await project.json('restore backup.tar');

      const ratchet = new Ratchet({ home: project.home });
      async function expectToVerify() {
        for (const { library } of list)
          expect(await (await ratchet.library(library)).verify()).toMatchObject({ library, ok: true });
      }
      await expectToVerify();
      expect(await project.json('list')).toMatchObject(list);

      // One server for all four commands.
      await temporalFor(project);
      const [found, wanted] = [{}, {}];
      for (const method of Object.keys(CONFIGS)) {
        const [id, twin] = [`${method}-paused`, list.find((run) => run.id === `${method}-finished`)];
        // "run" finds the run only if its config doesn't look changed.
        const run = await project.json(`run ${id}.json --id ${id}`);
        const requests = answered[id] + provider.requests.splice(0).length;
        found[method] = { ...endingOf(run), requests, calls: run.usage.calls };
        // With what it asked before its pause, it asks as much as its twin, which was never paused. How much a descent
        // asks depends on timing and on the release, so there it only has to count all of it.
        wanted[method] = {
          ...endingOf(twin),
          ...(method === 'descent'
            ? { requests, calls: requests }
            : { requests: answered[twin.id], calls: twin.usage.calls }),
        };
      }
      expect(found).toEqual(wanted);
      await expectToVerify();
    },
  );
});
