import { readFileSync, statSync, symlinkSync, chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../core/collections';
import { Project, ROOT } from '../support/project';
import { containersOf, describeWith, isRunning } from '../support/sandboxes';
import { until } from '../support/waiting';
import { hookWorld } from '../support/world';

const IN_DOCKER = { RATCHET_SANDBOX_IMAGE: 'ratchet-test/python', RATCHET_SANDBOX: 'docker' };
const edits = (files) =>
  `<EDITS>${JSON.stringify({ edits: Object.entries(files).map(([path, content]) => (content === null ? { path, delete: true } : { path, content })) })}</EDITS>`;

const MISBEHAVIOUR = {
  'while :; do :; done': 'did not finish within',
  'bomb() { bomb | bomb & }; bomb; sleep 1': 'limit of 64 processes',
  'python3 -c "b\'x\' * (1 << 30)"': '128 MB of memory',
  'cat /dev/zero >big': '32 MB of disk',
  yes: '8 MB of output',
  'echo true >agent/tests/check.sh': 'changed agent/tests/check.sh, which is frozen',
  'echo true >agent/conftest.py': 'changed agent/conftest.py, which is frozen',
};

function codeProject(changes, rows) {
  const config = {
    data: { rows },
    artifacts: { agent: { strategy: 'file-tree', path: 'agent', tests: ['sh', 'tests/check.sh'] } },
    agent: { command: ['sh', 'agent/main.sh'], io: 'text', timeoutSeconds: 12 },
    sandbox: { memory: '128m', processes: 64, cpus: 0.5 },
    ...changes,
  };
  return new Project(
    {
      'ratchet.yaml': config,
      'agent/main.sh': 'echo fail\n',
      'agent/tests/check.sh': '! grep BROKEN main.sh\n',
    },
    IN_DOCKER,
  );
}

describeWith('docker')('evolved code in a container', () => {
  test('gets the worst score and a reason for breaking a limit or editing its tests, even with the right answer', async () => {
    const rows = [...Object.keys(MISBEHAVIOUR), 'true'].map((input) => ({ input, expected: 'pass' }));
    const project = codeProject({ data: { rows, split: { validation: 1 } } });
    project.write({ 'agent/main.sh': 'eval "$(cat)"; echo pass\n' });
    const evaluation = project.start('eval --json');
    const { tasks } = JSON.parse((await evaluation.ended).stdout);
    expect(Object.fromEntries(tasks.map(({ input, score, feedback }) => [input, [score, feedback]]))).toEqual(
      {
        ...Object.fromEntries(
          Object.entries(MISBEHAVIOUR).map(([input, reason]) => [
            input,
            [0, expect.stringContaining(reason)],
          ]),
        ),
        true: [1, ''],
      },
    );
    expect(containersOf(evaluation.pid)).toEqual([]);
  });

  test('[thorough] goes on past bad candidates, and exports exactly the folder that won', async () => {
    const proposals = [
      { 'tests/check.sh': 'true' },
      { '../outside': '' },
      { 'main.sh': 'yes' },
      { 'main.sh': 'echo pass # BROKEN' },
      { 'main.sh': 'exec agent/bin/answer\n', 'bin/answer': '#!/bin/sh\necho pass\n', 'old.txt': null },
    ];
    const world = await hookWorld({
      proposer: (_, { calls }) => ({ json: { proposal: edits(proposals[Math.min(calls.length - 1, 4)]) } }),
    });
    const rows = range(24).map((input) => ({ input, expected: 'pass' }));
    const project = codeProject(
      { proposer: { http: `${world.url}/proposer` }, concurrency: 1, search: { poolSize: 1 } },
      rows,
    );
    const binary = Buffer.from([0, 255, 13, 10]);
    project.write({ 'agent/logo.png': binary, 'agent/old.txt': 'old', 'agent/.env': 'KEY=1' });
    chmodSync(join(project.folder, 'agent/logo.png'), 0o600);
    symlinkSync('../ratchet.yaml', join(project.folder, 'agent/link'));

    const result = await project.json('run');
    expect(result).toMatchObject({
      verdict: 'confirmed',
      outcomes: { frozen: 1, malformed: 1, committed: 1 },
    });
    expect(result.warnings[0]).toContain('link is a link, and was left out');
    expect(JSON.parse(world.calls[0].rendered)).toEqual({
      'logo.png': null,
      'main.sh': 'echo fail\n',
      'old.txt': 'old',
      'tests/check.sh': expect.any(String),
    });
    expect((await project.ratchet('diff')).stdout).toMatch(
      /agent\/bin\/answer@2[\s\S]*-echo fail[\s\S]*-old/,
    );
    expect((await project.json('verify')).ok).toBe(true);

    const { backup } = await project.json('export --to .');
    await project.json('export --to fresh');
    await project.json('export --to history --git');
    for (const folder of ['.', 'fresh', 'history'].map((name) => join(project.folder, name, 'agent'))) {
      expect([
        readFileSync(join(folder, 'logo.png')),
        existsSync(join(folder, 'old.txt')),
        statSync(join(folder, 'bin/answer')).mode & 0o100,
      ]).toEqual([binary, false, 0o100]);
    }
    expect([
      statSync(join(project.folder, 'fresh/agent/logo.png')).mode & 0o777,
      project.read('agent/.env'),
    ]).toEqual([0o600, 'KEY=1']);
    expect(['main.sh', 'old.txt'].map((name) => readFileSync(join(backup, 'agent', name), 'utf8'))).toEqual([
      'echo fail\n',
      'old',
    ]);

    project.write({ 'agent/mine.txt': 'added since' });
    expect((await project.ratchet('export --to . --ref 1')).code).toBe(2);
    await project.json('export --to . --ref 1 --force');
    expect([project.read('agent/mine.txt'), project.read('agent/old.txt')]).toEqual(['added since', 'old']);
  });

  test('[thorough] leaves no container after a cancel', async () => {
    const rows = range(8).map((input) => ({ input, expected: 'pass' }));
    const project = codeProject(
      { proposer: { command: ['true'] }, agent: { command: ['sleep', '987654'] }, concurrency: 2 },
      rows,
    );
    const run = project.start('run');
    await until(() => isRunning('987654') && containersOf(run.pid).length > 0);
    expect((await project.json('cancel')).status).toBe('cancelled');
    await run.ended;
    expect([containersOf(run.pid), isRunning('987654')]).toEqual([[], false]);
  });

  test('[thorough] the skill example is scored by pytest', async () => {
    const project = new Project({}, IN_DOCKER);
    await project.json('init --example skill-folder');
    const { tasks } = await project.json('eval --limit 2');
    expect(tasks.map(({ score, feedback }) => score < 1 && feedback.includes('test_'))).toEqual([true, true]);
  });

  describe('[thorough] in a whole run', () => {
    test('the skill example ends confirmed', async () => {
      const project = new Project({}, IN_DOCKER);
      await project.json('init --example skill-folder');
      const result = await project.json('run');
      expect(result).toMatchObject({ verdict: 'confirmed', test: { after: 1 }, warnings: [] });
      expect(JSON.parse(result.artifacts.skill.rendered)['references/columns.md']).toContain(
        '- qty => quantity',
      );
    });
  });

  test('[thorough] a program that the image lacks exits 2', async () => {
    const project = codeProject(
      { agent: { command: ['ruby', 'agent/main.sh'] } },
      range(8).map((input) => ({ input, expected: 'x' })),
    );
    expect(await project.ratchet('eval')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no program "ruby"'),
    });
  });
});

describeWith('bubblewrap')('evolved code under bubblewrap', () => {
  test('[thorough] evolveAgentCode() evolves the code example behind its tests', async () => {
    const project = new Project();
    await project.json('init --example agent-code');
    project.write({
      'main.cjs': `require(${JSON.stringify(join(ROOT, 'dist/client'))}).evolveAgentCode({
        path: 'durations', data: 'tasks.csv', scorer: 'number', concurrency: 2,
        agent: { command: ['python3', 'durations/convert.py'], io: 'text' }, proposer: { command: ['python3', 'proposer.py'] },
      }).then((result) => console.log(JSON.stringify(result)));`,
    });
    const { stdout, stderr } = await project.node(['main.cjs']).ended;
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'confirmed',
      test: { after: 1 },
      files: { 'units.py': expect.stringContaining('"days": 86400') },
    });
  });
});
