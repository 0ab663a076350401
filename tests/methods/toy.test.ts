import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from '@swc/core';
import { describeWithBrowser, openPage, shown } from '../support/browser';
import { scratchFolder } from '../support/cleanup';
import { Project, ROOT, writeFiles } from '../support/project';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const BUNDLE = `require('@temporalio/worker')
  .bundleWorkflowCode({ workflowsPath: require.resolve('./dist/workflows') })
  .then(({ code }) => require('fs').writeFileSync('dist/workflow-bundle.lean.js', code))`;

/** A copy of the build with toy.ts in methods/, and its name in the registry. */
function buildWithToy() {
  const root = scratchFolder();
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(root, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  const compiled = (source) =>
    transformSync(source, {
      jsc: { target: 'es2022', parser: { syntax: 'typescript' } },
      module: { type: 'commonjs' },
    }).code;
  const registry = readFileSync(join(ROOT, 'methods/registry/index.ts'), 'utf8').replace(
    /const REGISTERED = \{(.*)\}/,
    "import { toy } from '../toy/method';\nconst REGISTERED = {$1, toy }",
  );
  writeFiles(join(root, 'dist/methods'), {
    'toy/method.js': compiled(readFileSync(join(__dirname, 'toy.ts'), 'utf8')),
    'registry/index.js': compiled(registry),
  });
  // In a process of its own, since jest allows no dynamic import.
  execFileSync(process.execPath, ['-e', BUNDLE], { cwd: root, stdio: 'pipe' });
  return join(root, 'dist/cli/main.js');
}

describeWithBrowser('a method that is one file and one registration', () => {
  test('[thorough] keeps to its budget, resumes after kill -9, is tested and exported, and has a page', async () => {
    const [main, stall] = [buildWithToy(), latch()];
    const world = await hookWorld({
      proposer: async (_, { of }) => void (of('proposer').length === 2 && (await stall.opened)),
    });
    const project = new Project(
      world.files({ method: 'toy', budget: { calls: 400 } }, rowsOf(48, { slices: 2 })),
    );
    const ratchet = (command) => project.node([main, ...command.split(' ')]);

    const first = ratchet('run --id toy');
    await until(() => world.of('proposer').length === 2);
    await first.kill();
    stall.open();
    const result = JSON.parse((await ratchet('resume toy --json').ended).stdout);
    expect(result).toMatchObject({ method: 'toy', verdict: 'confirmed', test: { before: 0, after: 1 } });
    // The one call in flight is the only one that is made twice.
    expect(world.calls).toHaveLength(result.usage.calls + 1);

    await ratchet('export toy --to out').ended;
    expect(project.read('out/rules.txt')).toBe(result.artifacts.rules.rendered);
    await ratchet('report toy --to toy.html').ended;
    const { page, problems } = await openPage('file:');
    await page.goto(pathToFileURL(join(project.folder, 'toy.html')).href);
    expect([await shown(page, 'Sealed test'), problems]).toEqual([
      expect.stringContaining('toy · library'),
      [],
    ]);

    project.write(world.files({ method: 'toy', name: 'poor', budget: { calls: 20 } }));
    const before = world.calls.length;
    expect(JSON.parse((await ratchet('run --json').ended).stdout).stopReason).toBe('budget');
    expect(world.calls.length - before).toBeLessThanOrEqual(20);
  });
});
