import { Project } from '../support/project';
import { hookWorld, rowsOf } from '../support/world';

/** Clears the screen, in its 7-bit and 8-bit forms, and turns the text round. */
const ESCAPES = '\u001b[2J\u009b2J\u202e';
const AS_TEXT = '\\u001b[2J\\u009b2J\\u202e';
const ACTIVE = /(?![\t\n])[\p{Cc}\u202e]/u;

/** Each command must show the escapes as text, and have none that a terminal would act on. */
async function misprinted(project, commands) {
  const failures = [];
  for (const command of commands) {
    const { stdout, stderr } = await project.ratchet(command);
    const output = stdout + stderr;
    if (ACTIVE.test(output) || !output.includes(AS_TEXT)) failures.push([command, output.slice(-500)]);
  }
  return failures;
}

test("[thorough] escapes in tasks, outputs, artifacts, reasons, errors and a module's log stay text", async () => {
  const world = await hookWorld({ proposer: () => ({ json: { proposal: `${ESCAPES} Pass.` } }) });
  const rows = rowsOf(16).map((row) => ({ ...row, input: ESCAPES + row.input }));
  const project = new Project({
    ...world.files({ agent: { module: './agent.mjs' }, confirm: false }, rows),
    'agent.mjs': `export default ({ task, rendered }) => {
      console.log(task.input);
      console.error(task.input);
      process.stdout.write(task.input);
      return rendered.includes('Pass.') ? { output: 'pass' } : { error: task.input };
    };`,
  });
  const { stdout, stderr } = await project.ratchet('run --json');
  expect(JSON.parse(stdout).artifacts.rules.rendered).toContain(ESCAPES);
  expect(stderr).toContain(`${AS_TEXT}task`);
  expect(stdout + stderr).not.toMatch(ACTIVE);

  const [card] = await project.json('log --cards');
  const commands = [
    'status',
    'diff',
    'log --cards',
    `log ${card.id}`,
    `promote --reason ${ESCAPES}`,
    'log',
    'eval --limit 1',
    'data tasks.csv',
    `export --to ${ESCAPES}`,
    `validate --input ${ESCAPES}`,
    `list --${ESCAPES}`,
  ];
  expect(await misprinted(project, commands)).toEqual([]);
});

test("escapes in a tree's nodes stay text", async () => {
  const world = await hookWorld({ agent: () => ({ json: { error: ESCAPES } }) });
  const project = new Project({
    'ratchet.yaml': {
      method: 'tree',
      goal: 'Anything.',
      artifacts: { program: { initial: ESCAPES } },
      proposer: { http: `${world.url}/proposer` },
      evaluator: { http: `${world.url}/agent` },
      tree: { nodes: 1 },
    },
  });
  await project.json('run', { code: 1 });
  expect(await misprinted(project, ['tree', 'tree --node 0'])).toEqual([]);
});
