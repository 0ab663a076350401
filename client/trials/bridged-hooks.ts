// An Evolvable or a BenchmarkAdapter as a command, since whatever loads evolved files must run in a sandbox.
import { readFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { noop } from 'es-toolkit/function';
import type { ModuleHook } from '../../core/config/hooks';
import { isWithin, under } from '../../core/files/paths';
import type { CommandSpec } from '../../core/run/spec';
import { watchingReads } from '../../infra/host/file-access';
import { fileOf, loadFiles, storeFiles } from '../../infra/sandbox/file-tree';
import { BUILD } from '../../infra/host/package-files';
import { SUPPORT_FOLDER } from '../../infra/sandbox/sandbox';
import { atField } from '../config/load-config';
import { isFileAt, type RolePlanning } from '../planning/plan-command';
import { partsOf, planProgram, withImports } from '../planning/plan-module';
import type { BridgeSettings } from './bridge';

const BRIDGE = join(BUILD, 'client/trials/bridge.js');
/** Among a hook's files, and the same wherever Ratchet is installed. */
const BRIDGE_FOLDER = '.ratchet-bridge';

export async function planBridgedHook(
  planning: RolePlanning,
  role: BridgeSettings['role'],
  { module, files, version, timeoutSeconds }: ModuleHook,
): Promise<CommandSpec> {
  const { loaded, uploads } = planning;
  const { agent, data } = loaded.config;
  const field = role === 'agent' ? 'agent.evolvable' : 'data.benchmark.adapter';
  // A benchmark judges, so it never runs from the candidate's copy.
  const artifacts = role === 'agent' ? planning.artifacts : {};
  const [workspace, other] = Object.values(artifacts);
  if (role === 'agent' && (workspace?.strategy !== 'file-tree' || other))
    throw loaded.errorAt(field, 'needs one artifact, its workspace, with "strategy: file-tree"');

  const { file, exportName } = partsOf(module);
  const path = resolve(loaded.folder, file);
  const imported = await atField(loaded, field, () => withImports(path));
  const needed = [...imported, ...files.map((each) => resolve(loaded.folder, each))];
  const benchmark = data.benchmark && resolve(loaded.folder, partsOf(data.benchmark.adapter).file);
  if (role === 'agent' && benchmark && needed.some((each) => isWithin(benchmark, each)))
    throw loaded.errorAt(field, `${module} could read the benchmark. Keep them in separate files.`);
  // An agent inside the workspace runs from the candidate's copy, which has nothing beside it.
  const isInside = (each: string): boolean => workspace?.path !== undefined && isWithin(each, workspace.path);
  const stray = isInside(path) && needed.find((each) => !isInside(each));
  if (stray) throw loaded.errorAt(field, `${module} is in the workspace, so ${stray} must be there too`);

  const planned = await planProgram({ ...planning, artifacts }, role === 'agent' ? role : 'data.benchmark', {
    version,
    timeoutSeconds,
    command: ['node', '--', path],
    files: isInside(path) ? needed : [...needed, ...nearestManifest(path)],
  });
  const support = await loadFiles(uploads, planned.files);
  const placeOf = (own: string): string => under(BRIDGE_FOLDER, relative(BUILD, own));
  // The bridge is ours, so it is no part of an upload.
  const ours = await watchingReads(noop, () => withImports(BRIDGE));
  for (const own of ours) support.set(placeOf(own), fileOf(await readFile(own)));
  support.set(under(BRIDGE_FOLDER, 'package.json'), fileOf('{"type": "commonjs"}'));
  const paired = benchmark !== undefined && agent !== undefined && 'evolvable' in agent;
  const settings: BridgeSettings = { role, exportName, mount: workspace?.mount ?? '', paired };
  const bridge = under(SUPPORT_FOLDER, placeOf(BRIDGE));
  const command = ['node', bridge, ...planned.command.slice(2), JSON.stringify(settings)];
  return { ...planned, command, files: await storeFiles(uploads, support), label: module };
}

/** It says whether a .js file is an ES module. */
function nearestManifest(path: string): string[] {
  const folder = dirname(path);
  if (folder === path) return [];
  return isFileAt(join(folder, 'package.json')) ? [join(folder, 'package.json')] : nearestManifest(folder);
}
