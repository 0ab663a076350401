import { httpServer } from '../support/http-server';
import { Project } from '../support/project';
import { temporalFor } from '../support/temporal';
import { latch, until } from '../support/waiting';

test('[thorough] an archive is rebuilt from the store when its workflows are lost, and inspires the proposer', async () => {
  const stall = latch();
  const asked = [];
  // A program is its node's number. The seed has no metrics, as if it had stopped at an early stage.
  const url = await httpServer(async ({ json }) => {
    if (json.node === undefined) {
      const number = Number(json.rendered);
      return { json: { score: number || 50, metrics: number ? { kind: number % 3, note: 'text' } : null } };
    }
    asked.push(json);
    if (json.node === 4) await stall.opened;
    return { json: { proposal: `${json.node}` } };
  });
  const project = new Project({
    'ratchet.yaml': {
      name: 'kinds',
      method: 'tree',
      goal: 'Find a small number.',
      direction: 'minimize',
      artifacts: { program: { initial: '0' } },
      proposer: { http: url },
      evaluator: { http: url },
      concurrency: 1,
      tree: { nodes: 7, drafts: 0, archive: { features: ['kind'], islands: 1, inspirations: 3 } },
    },
  });
  const { client } = await temporalFor(project);
  const first = project.start('run --id t1');
  await until(() => asked.some(({ node }) => node === 4));
  await first.kill();
  for (const id of ['default/runs/t1', 'default/runs/t1/loop-1'])
    await client.workflow.getHandle(id).terminate();
  stall.open();

  expect(await project.json('resume')).toMatchObject({
    best: { node: 1, score: 1 },
    tree: { nodes: 7, elites: [0, 1, 2, 3] },
    warnings: [],
  });
  const { rendered, inspirations } = asked.at(-1);
  expect(inspirations.toSorted((a, b) => a.number - b.number)).toEqual(
    [
      { number: 0, score: 50, plan: '', code: '0', features: {} },
      ...[1, 2, 3].map((n) => ({ number: n, score: n, plan: '', code: `${n}`, features: { kind: n % 3 } })),
    ].filter(({ code }) => code !== rendered),
  );
});
