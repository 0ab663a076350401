import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { checkConfig, inlineConfig } from '../../client/config/load-config';
import { planRun } from '../../client/planning/plan-run';
import { uploadOf } from '../../client/remote/upload';
import { withUpload } from '../../client/tenancy/uploads';
import { loadFiles } from '../../infra/sandbox/file-tree';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { scratchFolder } from '../support/cleanup';
import { writeFiles } from '../support/project';
import { rowsOf } from '../support/world';

const fleet = { slots: 4, modules: [] };
const planIn = (config, cwd, workers = fleet) =>
  planRun({ archive: new Archive(new MemoryStore(), 'default') }, checkConfig(inlineConfig(config, cwd)), {
    fleet: workers,
  });

test('an upload plans as the folder itself does, with links, outside imports and names that come from the folder', async () => {
  const top = scratchFolder();
  writeFiles(top, {
    'shared/score.sh': 'echo 1',
    'shared/lib.mjs': '',
    'hooks/agent.mjs': "import '../shared/lib.mjs';",
    'shared/notes/a.md': 'A',
  });
  const folder = join(top, 'my-project');
  mkdirSync(folder);
  for (const name of ['score.sh', 'notes']) symlinkSync(`../shared/${name}`, join(folder, name));
  const config = {
    data: { rows: rowsOf(8) },
    artifacts: { notes: { strategy: 'file-tree', path: 'notes' } },
    agent: { module: join(top, 'hooks/agent.mjs') },
    scorer: { command: ['sh', 'score.sh'] },
    proposer: { command: ['true'] },
  };
  const essence = ({ spec: { name, agent, scorer, artifacts } }) => [
    name,
    agent.command.at(-2),
    agent.files,
    scorer,
    artifacts.notes.source,
  ];

  const direct = await planIn(config, folder);
  const upload = await uploadOf(inlineConfig(config, folder), top, fleet, {});
  expect(essence(await withUpload(upload, (cwd) => planIn(upload.config, cwd)))).toEqual(essence(direct));
  expect([direct.spec.name, direct.spec.agent.command.at(-2)]).toEqual([
    'my-project',
    '../support/hooks/agent.mjs',
  ]);
  expect([
    ...(await loadFiles(new Archive(direct.uploads, 'default'), direct.spec.agent.files)).keys(),
  ]).toEqual(['hooks/agent.mjs', 'shared/lib.mjs']);
});

test('a module that the workers have is found by the server, though the config names it by a relative path', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'hooks.mjs': '' });
  const config = {
    data: { rows: rowsOf(8) },
    artifacts: { text: {} },
    agent: { module: './hooks.mjs#agent' },
    proposer: 'examples',
  };
  const installed = { ...fleet, modules: [folder] };
  const upload = await uploadOf(inlineConfig(config, folder), folder, installed, {});
  const { spec } = await withUpload(upload, (cwd) => planIn(upload.config, cwd, installed));
  expect([spec.agent, upload.files]).toEqual([
    { kind: 'module', path: join(folder, 'hooks.mjs'), exportName: 'agent' },
    [],
  ]);
});
