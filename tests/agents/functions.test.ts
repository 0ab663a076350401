// Plain functions as the agent, the scorers and the proposer: in JavaScript, and through the Python package.
import { join } from 'node:path';
import { Project, ROOT } from '../support/project';
import { mockProvider } from '../support/provider';
import { until } from '../support/waiting';
import { rowsOf } from '../support/world';

test('evolve() takes functions, holds the scorers that it does not maximise, and weighs macro-F1', async () => {
  const project = new Project({
    'run.cjs': `
      const { evolve } = require(${JSON.stringify(ROOT)});
      const rows = Array.from({ length: 120 }, (_, n) => ({ text: 'item ' + n, label: n % 4 ? 'common' : 'rare' }));
      const rules = ['Shout, and mind the rare.', 'Mind the rare.'];
      const quiet = ({ output }) => output === output.toLowerCase();
      const traces = [];
      evolve({
        data: { rows },
        artifacts: { rules: { strategy: 'append-rules' } },
        async agent({ task, rendered }, { trace, spend }) {
          const label = /rare/.test(rendered) && task.input.slice(5) % 4 === 0 ? 'rare' : 'common';
          trace({ name: 'classify', input: task.input, output: label });
          spend({ tokens: 2 });
          return /Shout/.test(rendered) ? label.toUpperCase() : label;
        },
        scorer: ['macro-f1', quiet],
        proposer: ({ evidence }) => rules[(traces.push(evidence[0].trace) - 1) % 2],
        concurrency: 2,
        budget: { calls: 400 },
      }).then((result) => console.log(JSON.stringify({ result, traces })));`,
  });
  const { stdout, stderr } = await project.node(['run.cjs']).ended;
  const { result, traces } = stdout ? JSON.parse(stdout) : { result: stderr };

  expect(result).toMatchObject({
    verdict: 'confirmed',
    test: { after: 1, measures: { quiet: { after: 1, isWorse: false } } },
  });
  expect(result.artifacts.rules.rendered).not.toContain('Shout');
  expect(result.test.before).toBeLessThan(0.5);
  expect(result.test.measures.accuracy.before).toBeGreaterThan(0.7);
  expect(result.usage.tokens).toBe(2 * result.usage.rollouts);
  expect(traces[0]).toEqual([{ name: 'classify', input: expect.stringMatching(/^item/), output: 'common' }]);
});

describe('ratchet.optimize', () => {
  const SLOTS = 4;
  const SCRIPT = `
import asyncio, json, os, ratchet

async def solve(prompt, row):
    assert "expected" not in row
    with open("calls.log", "a") as log:
        print(row["input"], file=log)
    await asyncio.sleep(0.02)
    return {"passes": "Handle " + row["input"].split(" of ")[1] in prompt}

result = ratchet.optimize(
    solve,
    json.load(open("rows.json")),
    lambda row, output: (output["passes"], "It should " + row["expected"]),
    prompt="Be right.",
    proposer="mock",
    concurrency=${SLOTS},
    budget=600,
    search={"allowExamples": False},
)
print(json.dumps({"prompt": result.prompt, **result.details}))
`;

  async function projectWith(script) {
    const provider = await mockProvider();
    const env = {
      PYTHONPATH: join(ROOT, 'python'),
      PYTHONDONTWRITEBYTECODE: '1',
      OPENAI_BASE_URL: provider.url,
    };
    const project = new Project({ 'run.py': script, 'rows.json': rowsOf(72), 'calls.log': '' }, env);
    const calls = () => project.read('calls.log').split('\n').length - 1;
    return { project, provider, calls, start: () => project.spawn('python3', ['run.py']) };
  }

  test('[thorough] goes on after Ctrl-C with nothing repeated, and after kill -9 with only the calls in flight', async () => {
    const { project, calls, start } = await projectWith(SCRIPT);
    const first = start();
    await until(() => calls() > 20);
    expect((await first.kill('SIGINT')).stderr).toMatch(/Nothing is lost[^]*KeyboardInterrupt/);
    const paused = await project.json('status', { code: 3 });
    expect(paused.usage.rollouts).toBe(calls());
    expect((await project.ratchet('resume')).stderr).toMatch(/function of the program that began it/);

    const second = start();
    await until(() => calls() > paused.usage.rollouts + 20);
    await second.kill();
    const { stdout, stderr } = await start().ended;

    expect(stderr).toContain(`Continuing run ${paused.id}`);
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({ verdict: 'confirmed', test: { before: 0, after: 1 }, warnings: [] });
    expect(result.prompt).toMatch(/^Be right\.[^]*Handle slice 5/);
    expect(calls() - result.usage.rollouts).toBeLessThanOrEqual(SLOTS);
  });

  test.each([
    [
      '"Handle " + row["input"]',
      '"Handle " + row["text"]',
      /answered none of 8[^]*line 9, in solve[^]*KeyError: 'text'/,
    ],
    ['(output["passes"],', '(7,', /the metric failed on the output.*is 7, and must be a number from 0 to 1/],
    ['budget=600', 'budget=600, expected="label"', /InputError: expected: data has no column "label"/],
  ])('stops before the proposer is paid, with the cause: %#', async (right, wrong, message) => {
    const { provider, start } = await projectWith(SCRIPT.replace(right, wrong));
    expect((await start().ended).stderr).toMatch(message);
    expect(provider.requests).toEqual([]);
  });
});
