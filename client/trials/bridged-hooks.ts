// Module references as command hooks, since an agent that loads evolved files must run in a sandbox.
import { dirname, join, relative, resolve } from 'node:path';
import type { CommandHook } from '../../core/config/hooks';
import { InputError } from '../../core/errors';
import { isWithin } from '../../core/files/paths';
import { isRecord } from '../../core/json';
import { isFileAt } from '../planning/plan-command';
import { partsOf, withImports } from '../planning/plan-module';
import type { BridgeSettings } from './bridge';
import { loadBenchmark } from './load';
import type { BenchmarkAdapter, ModuleOptions, ModuleReference } from './types';

/** The artifact's id, and its folder in a sandbox. */
export const WORKSPACE = 'workspace';

const BRIDGE = join(__dirname, 'bridge.js');

export interface Project {
  /** What references are relative to. */
  cwd: string;
  workspace?: string;
  agent?: ModuleReference;
  benchmark?: ModuleReference;
}

export function isReference(value: unknown): value is ModuleReference {
  return typeof value === 'string' || (isRecord(value) && typeof value.module === 'string');
}

export function optionsOf(reference: ModuleReference): ModuleOptions {
  return typeof reference === 'string' ? { module: reference } : reference;
}

function locate(cwd: string, reference: ModuleReference): { path: string; exportName: string } {
  const { file, exportName } = partsOf(optionsOf(reference).module);
  return { path: resolve(cwd, file), exportName };
}

/** Tasks are listed in the caller's process. Only `evaluate` meets what the agent made. */
export function benchmarkAt(cwd: string, reference: ModuleReference): Promise<BenchmarkAdapter> {
  const { path, exportName } = locate(cwd, reference);
  return loadBenchmark(path, exportName);
}

export async function bridgedHook(
  project: Project,
  role: BridgeSettings['role'],
  reference: ModuleReference,
): Promise<CommandHook> {
  const { cwd, workspace, agent, benchmark } = project;
  const { module, files = [], ...options } = optionsOf(reference);
  const { path, exportName } = locate(cwd, reference);
  const needed = [...(await withImports(path)), ...files.map((file) => resolve(cwd, file))];

  if (role === 'agent' && benchmark && needed.some((each) => isWithin(locate(cwd, benchmark).path, each)))
    throw new InputError(`the agent ${module} could read the benchmark. Keep them in separate files.`);
  const stray = needed.find((each) => placeOf(project, each) !== placeOf(project, path));
  if (stray !== undefined) {
    throw new InputError(
      `${module} needs ${stray}, which would be elsewhere in the sandbox. Keep both in the workspace, or both outside it and under cwd.`,
    );
  }

  const settings: BridgeSettings = {
    role,
    exportName,
    mount: WORKSPACE,
    paired: agent !== undefined && benchmark !== undefined,
  };
  const bridge = await withImports(BRIDGE);
  // The nearest package.json says whether a .js file is an ES module.
  const manifests = [BRIDGE, path].flatMap(nearestManifest);
  // An agent inside the workspace runs from the candidate's copy.
  const support = [...bridge, ...manifests, ...needed].filter(
    (each) => role === 'benchmark' || workspace === undefined || !isWithin(each, workspace),
  );
  const local = (each: string): string => `./${relative(cwd, each)}`;
  return {
    ...options,
    command: ['node', local(BRIDGE), local(path), JSON.stringify(settings)],
    io: 'json',
    files: [...new Set(support)].map(local),
  };
}

/** Files keep their places relative to each other only within the workspace, or at one height above `cwd`. */
function placeOf({ cwd, workspace }: Project, path: string): string | number {
  if (workspace !== undefined && isWithin(path, workspace)) return WORKSPACE;
  return relative(cwd, path)
    .split('/')
    .filter((part) => part === '..').length;
}

function nearestManifest(path: string): string[] {
  const folder = dirname(path);
  if (folder === path) return [];
  return isFileAt(join(folder, 'package.json')) ? [join(folder, 'package.json')] : nearestManifest(folder);
}
