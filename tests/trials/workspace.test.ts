import { join } from 'node:path';
import { checkConfig, inlineConfig } from '../../client/config/load-config';
import { planArtifacts } from '../../client/planning/plan-artifacts';
import { planRun } from '../../client/planning/plan-run';
import { parseProposal, vetDiff, vetResult } from '../../core/artifacts/vetting';
import { fileTree } from '../../core/strategies/file-tree';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { scratchFolder } from '../support/cleanup';
import { writeFiles } from '../support/project';

const SKILL = '---\nname: sums\ndescription: Adds.\n---\n';
const VALID = {
  'manifest.yaml': 'name: clerk\ncontract_version: 1.0\nevolvable_layers: [prompts, skills, memory]\n',
  'prompts/system.md': 'Help.',
  'memory/episodic.jsonl': '\ufeff{"content": "a"}\r\n\r\n',
  'tools/registry.yaml': 'tools: [{name: add, file: add.py}]',
  'tools/add.py': '',
  'evolution/history.jsonl': '{"score": 1}',
};

async function planned(files) {
  const folder = scratchFolder();
  writeFiles(join(folder, 'w'), files);
  const [archive, warnings] = [new Archive(new MemoryStore(), 'default'), []];
  const config = { data: {}, artifacts: { w: { strategy: 'file-tree', path: 'w' } }, agent: { model: 'x' } };
  const rules = await planArtifacts(checkConfig(inlineConfig(config, folder)), archive, warnings);
  const contents = { w: await archive.text(rules.w.source) };
  const vet = (changes) => {
    const edits = Object.entries(changes).map(([path, content]) =>
      content === null ? { path, delete: true } : { path, content },
    );
    const diff = parseProposal({ texts: { w: JSON.stringify(edits) }, breaking: false }, contents, rules);
    return diff.refused ? diff : vetDiff(diff, contents, rules, []);
  };
  return { rules, contents, warnings, vet };
}

test('a workspace loses its logs, and its proposer is told the layers', async () => {
  const { rules, contents, warnings } = await planned(VALID);
  expect(contents.w).not.toContain('evolution');
  expect(fileTree.instructions(rules.w)).toContain('only prompts/, skills/, memory/.');
  expect(warnings).toEqual([]);
});

test("another tool's manifest.yaml makes no workspace", async () => {
  const { contents, vet } = await planned({ 'manifest.yaml': 'kind: Pod', 'evolution/a.md': '' });
  expect(contents.w).toContain('evolution');
  expect(vet({ 'manifest.yaml': 'kind: Job' })).toHaveProperty('edits');
});

test('every breach of the contract is named at once', async () => {
  const error = await planned({
    'manifest.yaml':
      'contract_version: "2.0"\nevolvable_layers: [promts]\nevolvable_layer: []\nreload_strategy: warm',
    'tools/registry.yaml': 'tools: [{file: a.py}, {name: b, file: b.py}]',
    'memory/a.jsonl': '{}\nnot json\n[]',
  }).catch((thrown) => thrown);
  expect(error.name).toBe('InputError');
  expect(error.message.split('\n  ').slice(1)).toEqual([
    'manifest.yaml: name is missing',
    'manifest.yaml: contract_version is "2.0", and only "1.0" is supported',
    'manifest.yaml: reload_strategy is "warm", and must be hot or cold',
    'manifest.yaml: unknown key "evolvable_layer". Did you mean "evolvable_layers"?',
    'manifest.yaml: evolvable_layers has the unknown layer "promts". Did you mean "prompts"?',
    'prompts/system.md is missing',
    'tools/registry.yaml: tool 1 has no name',
    'tools/registry.yaml: the file of "b", "b.py", is missing',
    'memory/a.jsonl, lines 2, 3: each line must be one JSON object',
  ]);
});

test('an option that does nothing gets a warning', async () => {
  const manifest = 'name: a\nreload_strategy: hot\nagent: {entrypoint: a.B}\ncolour: red';
  const { warnings, rules } = await planned({ ...VALID, 'manifest.yaml': manifest });
  expect(warnings).toEqual(
    ['reload_strategy', 'agent', 'colour'].map((key) => expect.stringMatching(`"${key}.* ignored`)),
  );
  expect(rules.w.layers).toEqual(['prompts', 'skills', 'memory']);
});

test('an edit outside the evolvable layers is frozen, however it is spelt', async () => {
  const { vet, contents, rules } = await planned(VALID);
  const paths = [
    ...['manifest.yaml', 'tools/add.py', 'tools/new.py', 'harness.py', 'notes.md', 'evolution/a', 'skills'],
    ...[
      'Tools/add.py',
      'PROMPTS/a.md',
      'prompts2/a.md',
      'prompts/../tools/add.py',
      './tools\\add.py',
      '/prompts/a',
    ],
  ];
  for (const path of paths) {
    for (const content of ['x', null])
      expect([path, vet({ 'prompts/system.md': 'Better.', [path]: content }).refused]).toEqual([
        path,
        'frozen',
      ]);
  }
  const fused = { edits: [{ artifact: 'w', key: 'tools/add.py', before: '', after: null }], breaking: false };
  expect(vetResult(fused, contents, rules).refused).toBe('frozen');
});

test('an edit must leave a valid workspace', async () => {
  const { vet } = await planned({
    ...VALID,
    'manifest.yaml': 'name: a\nevolvable_layers: [prompts, skills, memory, tools]',
  });
  for (const changes of [
    { 'prompts/system.md': null },
    { 'memory/new.jsonl': 'text' },
    { 'skills/sums/SKILL.md': 'No front matter.' },
    { 'tools/add.py': null },
  ])
    expect(vet(changes).refused).toBe('malformed');
  expect(
    vet({ 'skills/sums/SKILL.md': SKILL, 'tools/add.py': 'pass', 'memory/episodic.jsonl': null }).edits,
  ).toHaveLength(3);
});

test.each([
  ['could read the benchmark', { agent: { evolvable: 'spy.mjs' } }],
  ['lib.mjs must be there too', { agent: { evolvable: 'w/agent.mjs' } }],
  ['needs one artifact, its workspace', { artifacts: { text: {} } }],
  ["scorer: can't be used with data.benchmark", { scorer: 'exact' }],
  ['is part of the data', { data: { benchmark: { adapter: 'w/agent.mjs' } } }],
])('an Evolvable or a benchmark is refused with "%s"', async (message, changes) => {
  const cwd = scratchFolder();
  writeFiles(cwd, {
    'spy.mjs': "import './benchmark.mjs';",
    'w/agent.mjs': "import '../lib.mjs';",
    'lib.mjs': '',
    'benchmark.mjs': '',
  });
  const config = {
    data: { benchmark: { adapter: 'benchmark.mjs' } },
    artifacts: { w: { strategy: 'file-tree', path: 'w' } },
    agent: { evolvable: 'lib.mjs' },
    proposer: { command: ['true'] },
    ...changes,
  };
  const archive = new Archive(new MemoryStore(), 'default');
  const plan = async () => planRun({ archive }, checkConfig(inlineConfig(config, cwd)), {});
  await expect(plan()).rejects.toThrow(message);
});
