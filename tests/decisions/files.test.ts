import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { decide, Ratchet } from '../../client';
import { Project } from '../support/project';
import { familyConfig, familyProject, onePath } from '../support/scenarios';

test('"decide" prints the path, each gate and the reward, and leaves nothing behind', async () => {
  const project = familyProject();
  const { path, status, reward, feasible } = await project.json('decide checkout-errors.yaml');
  // Every move has the composite 0.879, and together they cost 0.45.
  expect({ path, status, reward, feasible }).toEqual({
    path: ['bisect', 'disprove', 'replay', 'canary'],
    status: 'committed',
    reward: 0.722,
    feasible: true,
  });
  project.write({ 'one.json': onePath({ P: { text: 'red \u001b[31m' } }) });
  const { stdout } = await project.ratchet('decide one.json');
  expect(stdout).toMatch(
    /P +propose +anyone +red \\u001b\[31m\n[^]*pass +lowest safety +0.9, needs 0.45\n[^]*Reward \+0.76000/,
  );
  expect(existsSync(project.home)).toBe(false);
});

test('a scenario reads the same as people save it, and only a file is taken at its word', async () => {
  const json = JSON.stringify(onePath(), null, '\t');
  const files = {
    'bom.json': `\ufeff${json.replaceAll('\n', '\r\n')}`,
    'wide.json': Buffer.from(`\ufeff${json}`, 'utf16le'),
    'plain.yml': `---\n${stringify(onePath())}`,
    'list.json': [onePath()],
    'line.jsonl': `\n${JSON.stringify(onePath())}\n\n`,
  };
  const { folder } = new Project(files);
  for (const name of Object.keys(files))
    expect([name, (await decide(join(folder, name))).reward]).toEqual([name, 0.76]);
  expect((await decide(onePath())).status).toBe('abstained');
});

test.each([
  [onePath({ Q: { id: 'P' } }), /s.json:\d+: moves\[1\].id: "P" is the id of an earlier move/],
  [{ moves: [...onePath().moves, { ...onePath().moves[3], id: 'D' }] }, /differs from move C only in its id/],
  [onePath({ P: { tags: ['__proto__'] } }), /moves\[0\].tags\[0\]: is a reserved word/],
  [onePath({ P: { prior: 0 } }), /moves\[0\].prior: must be above 0/],
  [onePath({ P: { measured: { safety: 1 } } }), /measured.correctness: is missing/],
  [onePath({ P: { kind: 'proposal' } }), /Did you mean "propose"/],
  [onePath({ C: { opens: 'x' } }), /is only for a question/],
  [onePath({ A: { trusted: ['x'] } }), /unknown key "trusted"/],
  [onePath({}, { weights: { metrics: {} } }), /must give something a weight/],
  [onePath({ A: { checks: [{ command: 'probe' }] } }), /takes a config/],
  [{ moves: onePath().moves.slice(0, 2) }, /has no answer or commit move/],
  [[onePath(), onePath()], /has 2 scenarios/],
  ['', /has no scenario/],
  ['{"moves": [', /s.json:1: not valid YAML/],
])('a bad scenario is refused with its cause: %#', async (content, message) => {
  await expect(decide(join(new Project({ 's.json': content }).folder, 's.json'))).rejects.toThrow(message);
});

test.each([
  [{}, { agent: { model: 'openai/x' } }, /agent: has no meaning with "method: decide"/],
  [{}, { artifacts: { policy: { initial: '{}' } } }, /artifacts: has no meaning/],
  [{ actors: { Ann: { http: 'http://127.0.0.1:1' } } }, {}, /decide.assessor: is missing/],
  [{}, { budget: { calls: 32 } }, /budget.calls: this takes at least 33 calls/],
  [{}, { data: { train: 'past.jsonl', test: 'past.jsonl' } }, /the test split is empty/],
  [
    {},
    { data: { train: 'other.json', test: 'hidden.jsonl' } },
    /family: is "other", but the config's library is "incidents"/,
  ],
  [{}, { data: { train: 'checked.json', test: 'hidden.jsonl' } }, /"rm" is not in decide.commands/],
])('a bad config is refused with its cause: %#', async (settings, rest, message) => {
  const project = familyProject();
  project.write({
    'other.json': onePath({}, { family: 'other' }),
    'checked.json': onePath({ A: { checks: [{ command: 'rm' }] } }),
  });
  const checking = new Ratchet({ home: project.home }).validate(familyConfig(settings, rest), {
    cwd: project.folder,
  });
  await expect(checking).rejects.toThrow(message);
});

test('an actor named __proto__ is refused, and not dropped', async () => {
  const actors = JSON.parse('{"__proto__": {"model": "openai/gpt-4o-mini"}}');
  await expect(new Ratchet().family(familyConfig({ actors }))).rejects.toThrow(
    /actors.__proto__: is a reserved/,
  );
});
