import { setImmediate } from 'node:timers/promises';
import { TrialRunner } from '../../client/trials/trial-runner';
import { range } from '../../core/collections';

const taskOf = (input) => ({ id: `id-${input}`, input: String(input), expected: String(input) });
const echo = { solve: ({ input }) => ({ output: input }), exportToFs() {}, reloadFromFs() {} };
const benchmark = {
  getTasks: (split) => range(9).map((index) => taskOf(`${split}${index}`)),
  evaluate: ({ expected }, { output }) => ({
    success: output === expected,
    score: Number(output === expected),
  }),
};

test('tasks run side by side up to the concurrency, and come back in their own order', async () => {
  let [running, most] = [0, 0];
  const solve = async ({ input }) => {
    most = Math.max(most, ++running);
    for (let turn = 10; turn > Number(input); turn--) await setImmediate();
    running--;
    return { output: input, steps: ['thought'] };
  };
  const tasks = range(10).map(taskOf);
  expect(await new TrialRunner({ ...echo, solve }, benchmark, { concurrency: 3 }).runTasks(tasks)).toEqual(
    tasks.map((task) => ({
      task,
      trajectory: { taskId: task.id, output: task.input, steps: ['thought'] },
      feedback: { success: true, score: 1 },
    })),
  );
  expect(most).toBe(3);
});

test('every way to fail gives a failure with its reason, and the other tasks go on', async () => {
  const [never, boom] = [() => new Promise(() => {}), () => JSON.parse('{')];
  const solving = { throws: boom, hangs: never, nothing: () => undefined };
  const judging = {
    rejects: () => Promise.reject('no'),
    stalls: never,
    nan: () => ({ score: NaN }),
    big: () => ({ score: 2 }),
  };
  const runner = new TrialRunner(
    { ...echo, solve: (task) => (solving[task.input] ?? echo.solve)(task) },
    {
      ...benchmark,
      evaluate: (task, trajectory) => (judging[task.input] ?? benchmark.evaluate)(task, trajectory),
    },
    { timeoutSeconds: 0.05 },
  );
  const observations = await runner.runTasks(
    [...Object.keys({ ...solving, ...judging }), 'fine'].map(taskOf),
  );
  expect(
    observations.map(({ failure, feedback }) => [failure?.stage, failure?.reason, feedback.score]),
  ).toEqual([
    ['solve', expect.stringContaining('JSON'), 0],
    ['solve', 'it did not finish within 0.05 s', 0],
    ['solve', 'it must return {output: text}', 0],
    ['evaluate', 'no', 0],
    ['evaluate', 'it did not finish within 0.05 s', 0],
    ['evaluate', 'its score is NaN, and must be a number from 0 to 1', 0],
    ['evaluate', 'its score is 2, and must be a number from 0 to 1', 0],
    [undefined, undefined, 1],
  ]);
  expect((await runner.runSingle(taskOf('nan'))).trajectory.output).toBe('nan');
});

test('an abort fails the tasks that are left', async () => {
  const controller = new AbortController();
  const solve = (task) =>
    task.input === '1' ? new Promise(() => controller.abort(new Error('enough'))) : echo.solve(task);
  const runner = new TrialRunner({ ...echo, solve }, benchmark, {
    concurrency: 1,
    signal: controller.signal,
  });
  const observations = await runner.runTasks(range(3).map(taskOf));
  expect(observations.map(({ failure }) => failure?.reason)).toEqual([undefined, 'enough', 'enough']);
});

test.each([
  [undefined, { repo: 'r', hint: 'h' }],
  [['hint'], { repo: 'r', answer: 'a' }],
])(
  'with privateMetadata %j the agent sees %j, and the benchmark everything',
  async (privateMetadata, metadata) => {
    const [solve, evaluate] = [jest.fn(echo.solve), jest.fn(benchmark.evaluate)];
    const task = { ...taskOf('x'), metadata: { repo: 'r', hint: 'h', answer: 'a' } };
    await new TrialRunner({ ...echo, solve }, { ...benchmark, evaluate, privateMetadata }).runSingle(task);
    expect(solve.mock.calls[0][0]).toStrictEqual({ id: 'id-x', input: 'x', metadata });
    expect(evaluate.mock.calls[0][0]).toBe(task);
  },
);

test('it hands out its agent and its tasks, and refuses what it cannot honour', async () => {
  const runner = new TrialRunner(echo, benchmark);
  expect(runner.agent).toBe(echo);
  expect(await runner.getTasks()).toHaveLength(5);
  expect(await runner.getTasks('test', 1)).toEqual([taskOf('test0')]);
  await expect(runner.runTasks([{ id: 1, input: 'x' }])).rejects.toThrow('task 1 must have an id');
  expect(() => new TrialRunner(echo, './benchmark.js')).toThrow('both be objects');
  expect(() => new TrialRunner(echo, {})).toThrow('no method getTasks or evaluate');
  expect(() => new TrialRunner(echo, benchmark, { concurrency: 0 })).toThrow('concurrency');
  expect(() => new TrialRunner(echo, benchmark, { budget: { calls: 5 } })).toThrow('"budget" has no effect');
});
