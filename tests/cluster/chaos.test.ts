// The short version of `npm run bench -- chaos`, whose checks are in bench/chaos/checks.mjs.
import { join } from 'node:path';
import { describeWithMinio } from '../support/minio';
import { Project, ROOT } from '../support/project';

describeWithMinio('on Temporal and MinIO', () => {
  test('a run of each method comes through every kind of fault, and repeats only calls that were in flight', async () => {
    const { stdout, stderr } = await new Project().node([
      join(ROOT, 'bench/chaos/campaign.mjs'),
      '1',
      '8',
      '--latency',
      '400',
    ]).ended;
    const { problems, faults, runs } = JSON.parse(stdout || JSON.stringify({ problems: [stderr] }));
    expect(problems).toEqual([]);
    // Only root can fill a disk.
    expect([new Set(faults).size >= 7, runs >= 4]).toEqual([true, true]);
  }, 900_000);
});
