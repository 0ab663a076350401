// Runs the code of docs/after-the-run.md, block by block, as a reader would.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { Project, ROOT } from '../support/project';
import { temporalFor } from '../support/temporal';

const guide = readFileSync(join(ROOT, 'docs/after-the-run.md'), 'utf8');
const blocks = [...guide.matchAll(/^```(sh|js|python)\n([^]*?)^```/gm)];
const COMMAND = `ratchet() { "${process.execPath}" --no-opt "${join(ROOT, 'dist/cli/main.js')}" "$@"; }`;
const RUNNERS = {
  sh: (code) => ['bash', ['-ec', `${COMMAND}\n${code}`]],
  js: (code) => [process.execPath, ['--input-type=module', '-e', code]],
  python: (code) => ['python3', ['-B', '-c', code]],
};

test('run, read the failures, correct two labels, add rows, run again, compare, ship, roll back', async () => {
  const project = new Project({}, { PYTHONPATH: join(ROOT, 'python') });
  mkdirSync(join(project.folder, 'node_modules'));
  symlinkSync(ROOT, join(project.folder, 'node_modules/agent-ratchet'));
  await temporalFor(project);
  let at = 0;
  const next = async (part) => {
    const [, language, code] = blocks[at++];
    expect(code).toContain(part);
    const ended = await project.spawn(...RUNNERS[language](code)).ended;
    expect(ended).toMatchObject({ code: 0 });
    return ended.stdout;
  };

  expect(await next('run --id week-1')).toContain('completed, confirmed');
  const first = await project.json('status week-1');

  expect(await next('failures')).toMatch(/in the same way[^]*Hidden: 24 test rows/);
  const { suspects } = await project.json('failures week-1');
  expect(suspects.map(({ expected, answer }) => `${expected} ${answer}`).sort()).toEqual([
    'billing login',
    'login shipping',
  ]);
  await next('--csv');
  const rows = parse(project.read('week-1.csv'), { columns: true });
  expect(new Set(rows.map(({ split }) => split))).toEqual(new Set(['train', 'validation']));
  const { tasks } = await project.json('tasks week-1');
  const searched = tasks.flatMap(({ rollouts }) => rollouts).filter(({ phase }) => phase === 'search');
  expect([tasks.length, searched.length > 72]).toEqual([rows.length, true]);

  await next('sed');
  const labels = Object.fromEntries(parse(project.read('tickets.csv')));
  expect(suspects.map(({ input }) => labels[input])).toEqual(suspects.map(({ answer }) => answer));
  expect(await next('validate')).toMatch(
    /12 fresh tasks \(look 2, α = 0.04\)[^]*36 tasks \(look 2, α = 0.005\)/,
  );
  await next('run --id week-2');
  const second = await project.json('status week-2');
  expect(second).toMatchObject({ promoted: true, test: { rows: 'fresh', tasks: 12, alpha: 0.04, look: 2 } });

  await next('compare week-1 week-2');
  expect(project.read('summary.md')).toMatch(
    /Passed: no-worse[^]*on 36 validation tasks: 12 fixed, 0 broken/,
  );

  const [old, now] = [first, second].map(({ artifacts }) => artifacts.prompt.rendered);
  await next('--in-place');
  expect([project.read('prompt.md'), await next('loadPrompt'), await next('load_prompt')]).toEqual([
    now,
    `${now}\n`,
    `${now}\n`,
  ]);

  await next('rollback');
  expect([
    project.read('prompt.md'),
    JSON.parse(project.read('ratchet.lock.json')).artifacts.prompt.text,
  ]).toEqual([old, old]);

  await next('spend-test');
  const spent = await project.json('tasks week-1');
  expect([spent.sealed.tasks, spent.tasks.filter(({ split }) => split === 'test').length]).toEqual([0, 24]);
  expect(await project.json('validate')).toMatchObject({ tasks: { train: 96, test: 12 } });
  expect([at, (await project.json('verify')).ok]).toEqual([blocks.length, true]);
});
