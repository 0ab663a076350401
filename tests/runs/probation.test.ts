import { join } from 'node:path';
import { Project, ROOT } from '../support/project';
import { hookWorld, rowsOf, ruleFor } from '../support/world';

/** Its agent disagrees with itself once, and then never again. Every other proposal only memorises its task. */
function memorisingWorld(proposalFrom) {
  let hasDisagreed = false;
  const memo = (input) => `Remember ${input}.`;
  return hookWorld({
    agent({ task, rendered }, { calls }) {
      const disagrees = !hasDisagreed && calls.at(-2)?.task?.id === task.id;
      hasDisagreed ||= disagrees;
      if (disagrees || rendered.includes(memo(task.input))) return { json: { output: 'pass' } };
    },
    proposer({ rendered, evidence: [{ task }] }, { of }) {
      const number = of('proposer').length;
      // No two are alike, so only a probe can second one.
      const line = number % 2 ? memo(task.input) : `${ruleFor(task.input)} (${number})`;
      return { json: { proposal: hasDisagreed ? proposalFrom(rendered, line) : null } };
    },
  });
}

test.each([
  ['append-rules', (_, line) => line],
  ['single-slot', (rendered, line) => `${line} ${rendered}`],
])(
  'with a noisy agent and %s, only edits that fix a second task are committed',
  async (strategy, proposalFrom) => {
    const world = await memorisingWorld(proposalFrom);
    const changes = { artifacts: { rules: { strategy } }, concurrency: 1, budget: { calls: 3000 } };
    const project = new Project(world.files(changes, rowsOf(120, { slices: 3 })));
    const result = await project.json('run');
    expect(result).toMatchObject({
      stopReason: 'target',
      test: { after: 1 },
      usage: { calls: world.calls.length },
    });
    expect(result.artifacts.rules.rendered).not.toContain('Remember');
    const cards = await project.json('log --cards');
    expect(new Set(cards.map(({ id }) => id)).size).toBe(result.usage.proposals);
    expect(cards).toHaveLength(result.usage.proposals);
  },
);

test('with "probation: false" the same world lands memorised edits beside the good ones', async () => {
  const world = await memorisingWorld((_, line) => line);
  const changes = { search: { probation: false }, concurrency: 1, confirm: false };
  const result = await new Project(world.files(changes, rowsOf(120, { slices: 3 }))).json('run');
  expect(result.artifacts.rules.rendered).toContain('Remember');
});

test("the benchmark's worlds start and end where they are said to", async () => {
  const script = `
    const { WORLDS, trueReward } = await import(${JSON.stringify(join(ROOT, 'bench/worlds/worlds.mjs'))});
    const rules = Array.from({ length: 24 }, (_, slice) => 'rule-' + slice).join(' ');
    const texts = ['', rules, rules + ' memo-1 harm-2 idle-3'];
    console.log(JSON.stringify(['clean', 'noisy', 'barren'].map((name) => texts.map((text) => +trueReward(WORLDS[name], text).toFixed(4)))));`;
  const { stdout } = await new Project().node(['--input-type=module', '-e', script]).ended;
  expect(JSON.parse(stdout)).toEqual([
    [0, 1, 0.9108],
    [0.3, 0.9, 0.8197],
    [0.5, 0.5, 0.4554],
  ]);
});
