import { join } from 'node:path';
import { Project, ROOT } from '../support/project';
import { csvOf, hookWorld, rowsOf } from '../support/world';

test('the demo ends confirmed, and says that no language model is involved', async () => {
  const project = new Project();
  const { code, stdout, stderr } = await project.node([join(ROOT, 'scripts/start.mjs')]).ended;
  expect(stderr).toContain('No language model is involved');
  expect(stdout).toMatch(/completed, confirmed[\s\S]*Changed[\s\S]*95% interval[\s\S]*Cost[\s\S]*Stopped/);
  expect(code).toBe(0);
  expect(project.server()).toBeUndefined();
});

test.each(['async', 'rounds'])(
  'in %s mode a run finds every rule, and counts the calls that the hooks saw',
  async (mode) => {
    const world = await hookWorld();
    const project = new Project(world.files({ mode }));
    const result = await project.json('run --id r1 --require confirmed');

    expect(result).toMatchObject({
      id: 'r1',
      status: 'completed',
      stopReason: 'target',
      verdict: 'confirmed',
      promoted: true,
    });
    expect(result.test).toMatchObject({ tasks: 18, before: 0, after: 1, gain: 1, alpha: 0.04, look: 1 });
    expect(result.artifacts.rules.rendered.match(/Handle slice/g)).toHaveLength(6);
    expect(result.usage).toMatchObject({
      calls: world.calls.length,
      proposals: world.of('proposer').length,
      tokens: 10 * world.calls.length,
    });
    expect(world.mostInFlight).toBeLessThanOrEqual(4);
    expect(world.of('agent').filter(({ task }) => 'expected' in task)).toEqual([]);
    expect(await project.json('verify')).toMatchObject({ ok: true });

    // The sealed rows are rolled out last and for nothing else.
    const sealed = new Set(world.calls.slice(-36).map(({ task }) => task.input));
    const searched = world.calls.slice(0, -36).map(({ task, evidence }) => (task ?? evidence[0].task).input);
    expect([sealed.size, searched.filter((input) => sealed.has(input))]).toEqual([18, []]);

    const calls = world.calls.length;
    expect(await project.json('run --id r1')).toEqual(result);
    expect(await project.json('status')).toEqual(result);
    expect(world.calls).toHaveLength(calls);
  },
);

test('[thorough] with too few test rows the best is still exported, and the result says how many would settle it', async () => {
  const world = await hookWorld();
  const project = new Project(world.files({}, rowsOf(16, { slices: 1 })));
  const result = await project.json('run --require confirmed', { code: 4 });
  expect(result).toMatchObject({ verdict: 'unconfirmed', promoted: false, test: { tasks: 4, after: 1 } });
  expect(result.test.rowsNeeded).toBeGreaterThan(4);

  expect((await project.ratchet('export --to out')).stderr).toContain('has not been confirmed');
  expect(project.read('out/rules.txt')).toBe('- Handle slice 0.\n');
});

test('a run that finds nothing is unchanged, and neither it nor its export looks like a success', async () => {
  const world = await hookWorld({
    proposer: (_, { calls }) => ({ json: { proposal: `Idle rule ${calls.length}.` } }),
  });
  const project = new Project(world.files({ budget: { calls: 40 } }));
  const result = await project.json('run --require confirmed', { code: 4 });
  expect(result).toMatchObject({ verdict: 'unchanged', stopReason: 'budget', test: null });
  expect(result.warnings.join()).toMatch(/bought only \d+ proposals?/);
  expect((await project.ratchet('status')).stdout).toContain("the search's share of the budget was spent");
  expect((await project.ratchet('export --to out')).stderr).toContain('unchanged original');
});

test('[thorough] patience ends a search that brings nothing', async () => {
  const world = await hookWorld({
    proposer: (_, { calls }) => ({ json: { proposal: `Idle rule ${calls.length}.` } }),
  });
  const result = await new Project(world.files({ stop: { patience: 1 } })).json('run');
  expect(result).toMatchObject({ stopReason: 'patience', verdict: 'unchanged' });
  expect(result.usage.calls).toBeLessThan(800);
});

test('[thorough] "confirm: false" keeps the test split sealed for a later run, whose answer is recorded unless it came from fewer rows', async () => {
  let isDown = false;
  const world = await hookWorld({
    agent: () => (isDown ? { json: { output: 'fail' } } : undefined),
    proposer: () => (isDown ? { json: { proposal: null } } : undefined),
  });
  const rows = rowsOf(32, { slices: 1 });
  const project = new Project(world.files({ confirm: false, policies: { promotion: 'manual' } }, rows));
  expect(await project.json('run')).toMatchObject({ verdict: 'unconfirmed', test: null });

  project.write(world.files({ policies: { promotion: 'manual' } }, rows));
  isDown = true;
  expect((await project.json('run --budget calls=20')).test).toMatchObject({ tasks: 5, gain: 0, look: 1 });
  isDown = false;
  const [second, third] = [await project.json('run'), await project.json('run')];
  expect(second).toMatchObject({
    verdict: 'confirmed',
    promoted: false,
    startedFrom: { rules: 'dev' },
    test: { look: 2, tasks: 8 },
  });
  expect(third.test).toEqual(second.test);
  expect((await project.json('log')).filter(({ entry }) => entry.kind === 'look')).toHaveLength(2);
});

test("[thorough] next week's run starts from the edited template, and no training row has become a test row", async () => {
  const world = await hookWorld();
  const artifacts = { rules: { strategy: 'append-rules', path: 'prompt.md' } };
  const project = new Project({ ...world.files({ artifacts }), 'prompt.md': 'Answer {{input}}\n' });
  await project.json('run');
  const searched = new Set(
    world.calls
      .splice(0)
      .slice(0, -36)
      .map(({ task, evidence }) => (task ?? evidence[0].task).input),
  );

  const rows = [...rowsOf(40, { from: 72, slices: 8 }), ...rowsOf(72).reverse()];
  project.write({
    ...world.files({ artifacts, seed: 7 }),
    'tasks.csv': csvOf(rows),
    'prompt.md': 'Politely answer {{input}}\n',
  });
  const { stdout, stderr } = await project.ratchet('run --json');
  const result = JSON.parse(stdout);

  expect(stderr).toContain('rules starts from its file');
  expect(world.calls[0].rendered).toBe('Politely answer {{input}}\n');
  const tests = [result.test, result.test.other].map(({ tasks, alpha }) => `${tasks} at ${alpha}`);
  expect([result.test.look, tests.sort()]).toEqual([2, ['10 at 0.04', '28 at 0.005']]);
  const tested = new Set(world.calls.slice(-56).map(({ task }) => task.input));
  expect([tested.size, [...tested].filter((input) => searched.has(input))]).toEqual([28, []]);
});

test('[thorough] eval scores each task without the test split, and a versioned hook answers from the cache with its trace', async () => {
  const world = await hookWorld();
  const artifacts = { rules: { strategy: 'append-rules', initial: '- Handle slice 1.\n' } };
  const project = new Project(world.files({ artifacts, agent: { http: `${world.url}/agent`, version: 1 } }));
  const first = await project.json('eval');
  expect(first.tasks.map(({ score }) => score)).toEqual(
    first.tasks.map(({ input }) => Number(input.endsWith('slice 1'))),
  );
  expect(world.calls).toHaveLength(18);

  const second = await project.json('eval --min-score 0.9', { code: 1 });
  expect(second.tasks).toEqual(first.tasks.map((task) => ({ ...task, cached: true })));
  expect(world.calls).toHaveLength(18);

  // The same positions of another split are other tasks.
  const train = await project.json('eval --split train --limit 5');
  expect(train.tasks.map(({ cached }) => cached)).toEqual(Array(5).fill(false));
  expect((await project.ratchet('eval --split test')).code).toBe(2);
});

test('[thorough] a budget of a few calls for each slot goes to episodes that can finish', async () => {
  const world = await hookWorld();
  const result = await new Project(
    world.files({ concurrency: 32, budget: { calls: 200 } }, rowsOf(144, { slices: 2 })),
  ).json('run');
  expect(result).toMatchObject({ verdict: 'confirmed', usage: { calls: world.calls.length } });
});
