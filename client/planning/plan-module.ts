import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { omit } from 'es-toolkit/object';
import type { CommandHook, ModuleHook } from '../../core/config/hooks';
import type { CommandSpec, HookSpec, ModuleRef } from '../../core/run/spec';
import { readBytes } from '../../infra/data/text-file';
import type { Fleet } from '../../infra/fleet/presence';
import { hashBytes } from '../../infra/store/hashing';
import { atField } from '../config/load-config';
import { isFileAt, planCommand, type RolePlanning } from './plan-command';

const MOST_MODULE_BYTES = 64 * 1024 * 1024;
const RELATIVE_IMPORT = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*['"](\.\.?\/[^'"\n]+)['"]/g;

/** Calls a module's export over the command protocol. What the module prints is kept out of the reply. */
const RUNNER = `
const [file, name] = process.argv.slice(1), write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
import(require('url').pathToFileURL(file)).then(async (exported) => {
  const hook = [exported[name], exported.default?.[name]].find((each) => typeof each === 'function');
  if (!hook) throw new Error(file + ' exports no function "' + name + '"');
  const reply = await hook(JSON.parse(require('fs').readFileSync(0)), { signal: new AbortController().signal });
  write(JSON.stringify(reply ?? null), () => process.exit(0));
});`;

export function partsOf(reference: string): { file: string; exportName: string } {
  const [, file = reference, exportName = 'default'] = /^(.*)#([\w$]+)$/.exec(reference) ?? [];
  return { file, exportName };
}

/** A module, and all that it imports by relative paths. */
export async function withImports(module: string): Promise<string[]> {
  const imported = new Set([module]);
  for (const path of imported) {
    const source = await readBytes(path, MOST_MODULE_BYTES);
    for (const [, given = ''] of source.toString().matchAll(RELATIVE_IMPORT)) {
      const found = ['', '.js', '.json', '/index.js']
        .map((ending) => resolve(dirname(path), given + ending))
        .find(isFileAt);
      if (found !== undefined) imported.add(found);
    }
  }
  return [...imported];
}

export function workersHave({ modules }: Fleet, path: string): boolean {
  return modules.some((folder) => path.startsWith(`${folder}/`));
}

/** Undefined on a cluster whose operator has not installed and allowed the module. */
async function inWorker(
  { loaded, fleet }: RolePlanning,
  field: string,
  reference: string,
): Promise<ModuleRef | undefined> {
  const { file, exportName } = partsOf(reference);
  const path = resolve(loaded.folder, file);
  if (fleet) return workersHave(fleet, path) ? { path, exportName } : undefined;
  const content = await atField(loaded, `${field}.module`, () => readBytes(path, MOST_MODULE_BYTES));
  return { path: realpathSync(path), exportName, digest: hashBytes(content) };
}

/** A policy has no workspace, so its files are always the originals. */
export async function planPolicyModule(
  planning: RolePlanning,
  field: string,
  { module, files = [] }: { module: string; files?: string[] },
): Promise<ModuleRef | CommandSpec> {
  const installed = await inWorker(planning, field, module);
  return installed ?? uploadFunction({ ...planning, artifacts: {} }, field, { module, files });
}

export async function planModuleHook(
  planning: RolePlanning,
  role: string,
  hook: ModuleHook,
): Promise<HookSpec> {
  const installed = await inWorker(planning, role, hook.module);
  if (installed === undefined) return uploadFunction(planning, role, hook);
  return { kind: 'module', ...omit(hook, ['module', 'files']), ...installed };
}

/** A module that the workers don't have is uploaded with what it imports, and runs in a sandbox. */
async function uploadFunction(
  planning: RolePlanning,
  role: string,
  { module, files, ...options }: ModuleHook,
): Promise<CommandSpec> {
  const { folder } = planning.loaded;
  const { file, exportName } = partsOf(module);
  const imported = await atField(planning.loaded, `${role}.module`, () => withImports(resolve(folder, file)));
  // It says whether a .js file is an ES module.
  const manifests = [resolve(folder, 'package.json')].filter(isFileAt);
  const planned = await planProgram(planning, role, {
    ...options,
    command: ['node', '-e', RUNNER, '--', resolve(folder, file), exportName],
    files: [...imported, ...manifests, ...files.map((given) => resolve(folder, given))],
  });
  return { ...planned, label: module };
}

/** Its files, whose paths are absolute, go under one folder, so that they keep their places relative to each other. */
export function planProgram(
  planning: RolePlanning,
  role: string,
  hook: Omit<CommandHook, 'io'>,
): Promise<CommandSpec> {
  let { folder } = planning.loaded;
  while (hook.files.some((path) => relative(folder, path).startsWith('..'))) folder = dirname(folder);
  return planCommand({ ...planning, loaded: { ...planning.loaded, folder } }, role, { ...hook, io: 'json' });
}
