import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../core/collections';
import { clusterFor } from '../support/cluster';
import { filesUnder, Project } from '../support/project';
import { chatCompletion, mockProvider } from '../support/provider';
import { containersOf, describeWith } from '../support/sandboxes';
import { AGENTS, KEY, stalledRollout, TURNS } from '../support/stalled-rollout';
import { ifThorough } from '../support/thorough';
import { latch, until } from '../support/waiting';

/** Replies 1 to 6 from the first worker, and from 8 on from the second: only the seventh was lost. */
const FILES = [...range(TURNS), ...range(6, 1), ...range(4, 8)].join(' ');

describeWith('docker')('a rollout in a container', () => {
  test.each([Object.entries(AGENTS)[2], ...ifThorough(...Object.entries(AGENTS).slice(0, 2))])(
    'of %s, killed in turn 6, is finished by another worker for one repeated call',
    async (_, agent) => {
      const { project, provider, first, rolloutWorker, evaluation } = await stalledRollout(agent);
      expect(containersOf(first.pid)).toHaveLength(1);
      await first.kill();
      const second = await rolloutWorker();

      const { tasks, usage } = await evaluation;
      const needed = agent.tools ? TURNS + 1 : TURNS;
      expect(tasks).toMatchObject([{ output: 'done', feedback: FILES }]);
      expect([provider.requests.length, usage.calls, usage.tokens]).toEqual([needed + 1, 1, 25 * needed]);
      expect(new Set(provider.requests.map(({ headers }) => headers.authorization))).toEqual(
        new Set([`Bearer ${KEY}`]),
      );

      expect((await second.kill('SIGTERM')).code).toBe(0);
      // A live worker would replace its own files while they are read.
      expect(filesUnder(project.folder).filter((file) => readFileSync(file).includes(KEY))).toEqual([]);
      expect([...containersOf(first.pid), ...containersOf(second.pid)]).toEqual([]);
    },
  );

  test.each([Object.entries(AGENTS)[2], Object.entries(AGENTS)[0]])(
    '[thorough] of %s is not forked by a frozen worker that wakes',
    async (_, agent) => {
      const { project, first, rolloutWorker, evaluation, release } = await stalledRollout(agent);
      void first.kill('SIGSTOP');
      release();
      await rolloutWorker();
      expect((await evaluation).tasks).toMatchObject([{ output: 'done', feedback: FILES }]);

      const journal = () =>
        filesUnder(join(project.folder, 'store/default/journal')).map((file) => [
          file,
          readFileSync(file, 'utf8'),
        ]);
      const before = journal();
      void first.kill('SIGCONT');
      // It stops only once its attempt has ended.
      expect((await first.kill('SIGTERM')).code).toBe(0);
      expect(journal()).toEqual(before);
      expect(containersOf(first.pid)).toEqual([]);
    },
  );
});

test('SIGTERM hands a rollout over between turns and repeats nothing; a worker calls only what it is allowed to', async () => {
  const stall = latch();
  const provider = await mockProvider(async (_, number) => {
    if (number === 2) await stall.opened;
    return number < 4
      ? chatCompletion(null, { toolCalls: [['write', { path: `f${number}`, content: '' }]] })
      : 'done';
  });
  const agent = { model: 'mock', baseUrl: provider.url, tools: ['write'] };
  const project = new Project({
    'ratchet.yaml': {
      data: { rows: range(4).map((input) => ({ input, expected: 'done' })) },
      artifacts: { p: {} },
      agent,
    },
  });
  const { startWorker } = await clusterFor(project);
  const [strict] = await Promise.all([startWorker('rollout'), startWorker('control')]);
  expect((await project.json('eval', { code: 3 })).pauseReason).toContain('RATCHET_ALLOW_HTTP');
  await strict.kill('SIGTERM');
  expect(provider.requests).toEqual([]);

  const first = await startWorker('rollout', { RATCHET_ALLOW_HTTP: provider.origin });
  const evaluation = project.json('eval');
  await until(() => provider.requests.length === 2);
  void first.kill('SIGTERM');
  await startWorker('rollout', { RATCHET_ALLOW_HTTP: provider.origin });
  stall.open();
  expect([(await evaluation).score, provider.requests.length, (await first.ended).code]).toEqual([1, 4, 0]);
});
