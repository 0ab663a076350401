import { setTimeout as sleep } from 'node:timers/promises';
import { Project } from '../support/project';
import { hookWorld, rowsOf, ruleFor } from '../support/world';

const sliceOf = ({ input }) => Number(/slice (\d+)/.exec(input)[1]);
const NOTHING = { json: { proposal: null } };

test('section-parallel: each slot owns some keys, and an edit to another is refused', async () => {
  const world = await hookWorld({
    proposer: ({ section, evidence: [{ task }] }, { of }) => {
      const key =
        of('proposer').length === 1
          ? ['k0', 'k1'].find((each) => !section.includes(each))
          : `k${sliceOf(task)}`;
      return of('proposer').length > 1 && !section.includes(key)
        ? NOTHING
        : { json: { proposal: `${key}: ${ruleFor(task.input)}` } };
    },
  });
  const artifacts = { rules: { strategy: 'keyed-rules', keys: ['k2', 'k1', 'k0'] } };
  const result = await new Project(
    world.files({ artifacts, parallel: 'section', search: { sections: 2 } }, rowsOf(48, { slices: 3 })),
  ).json('run');
  expect(result).toMatchObject({ test: { after: 1 }, outcomes: { 'section-violation': 1 } });
  expect(new Set(world.of('proposer').map(({ section }) => section.join()))).toEqual(
    new Set(['k0,k2', 'k1']),
  );
});

test('[thorough] pipeline-parallel: a failure goes to the earliest stage that failed', async () => {
  const world = await hookWorld({
    agent({ task, artifacts }) {
      const works = (id) => Number(artifacts[id].includes(ruleFor(task.input)));
      const first = sliceOf(task) === 0 ? works('first') : 1;
      const last = sliceOf(task) === 0 ? first : works('last');
      return { json: { output: last ? 'pass' : 'fail', stages: { first, last } } };
    },
  });
  const artifacts = {
    last: { strategy: 'append-rules', dependsOn: ['first'] },
    first: { strategy: 'append-rules' },
  };
  const result = await new Project(
    world.files({ artifacts, parallel: 'pipeline' }, rowsOf(32, { slices: 2 })),
  ).json('run');
  expect(result.test.after).toBe(1);
  expect(
    new Set(world.of('proposer').map(({ artifact, evidence }) => `${sliceOf(evidence[0].task)} ${artifact}`)),
  ).toEqual(new Set(['0 first', '1 last']));
});

test('[thorough] cluster-parallel: a rare cluster that yields cards gets far more than its share', async () => {
  const rows = rowsOf(400, { slices: 400 }).map((row, index) => ({
    ...row,
    team: index < 40 ? 'rare' : `common-${index % 3}`,
  }));
  const world = await hookWorld({ agent: ({ task }) => sliceOf(task) >= 40 && { json: { output: 'pass' } } });
  const changes = {
    parallel: 'cluster',
    data: { path: 'tasks.csv', cluster: 'team' },
    concurrency: 1,
    confirm: false,
    search: { poolSize: 64 },
    budget: { calls: 120 },
  };
  await new Project(world.files(changes, rows)).json('run');
  // Taken in turn, one training task in ten would be rare.
  const explored = new Set(
    world
      .of('agent')
      .slice(0, 80)
      .map(({ task }) => sliceOf(task)),
  );
  expect([...explored].filter((slice) => slice < 40).length / explored.size).toBeGreaterThan(0.5);
});

test('[thorough] difficulty-weighted sampling returns to the tasks that fail, and starves no other', async () => {
  const world = await hookWorld({
    agent: ({ task }, { calls }) => ({
      json: { output: sliceOf(task) > 0 || calls.length % 5 === 0 ? 'pass' : 'fail' },
    }),
    proposer: () => NOTHING,
  });
  const changes = {
    policies: { sampling: 'difficulty' },
    concurrency: 1,
    confirm: false,
    budget: { calls: 160 },
    search: { trialTasks: 1 },
  };
  await new Project(world.files(changes, rowsOf(48, { slices: 6 }))).json('run');
  const slices = world.of('agent').map(({ task }) => sliceOf(task));
  expect(slices.filter((slice) => slice === 0).length / slices.length).toBeGreaterThan(0.35);
  expect(new Set(slices).size).toBe(6);
});

test('[thorough] longest-first: the sealed test begins with the tasks that the search has learned are slow', async () => {
  const rows = rowsOf(40, { slices: 1 }).map((row, index) => ({
    ...row,
    input: row.input + ' x'.repeat(index * 5),
  }));
  const world = await hookWorld({ agent: ({ task }) => sleep(task.input.length / 2) });
  await new Project(
    world.files({ search: { dispatch: 'longest-first', poolSize: 4, trialTasks: 3 }, concurrency: 1 }, rows),
  ).json('run');
  const lengths = world.calls.slice(-20).map(({ task }) => task.input.length);
  expect(lengths).toEqual([...lengths].sort((a, b) => b - a));
  expect(new Set(lengths).size).toBe(10);
});
