// What the commands of a run import: installed on this machine, or listed for a container to install.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit/util';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import type { CommandSpec, RunSpec } from '../../core/run/spec';
import { readBytes, readTextFile } from '../../infra/data/text-file';
import { readsAreWatched } from '../../infra/host/file-access';
import { findInstallations, NODE, PYTHON } from '../../infra/host/installations';
import { fileOf, storeFiles, type FileTree } from '../../infra/sandbox/file-tree';
import { atField } from '../config/load-config';
import type { RolePlanning } from './plan-command';
import { projectFolderOf } from './plan-project';

const MOST_BYTES = 64 * 1024 * 1024;
/** The project itself is in the sandbox already, and Ratchet is never called from inside one. */
const NEEDLESS = /^\s*(?:(?:-e|--editable)\s+)?\.\/?(?:\[.*\])?\s*$|^\s*(?:agent-ratchet|ratchet-hooks)\b/;

const pyprojectSchema = z.object({
  project: z.object({ dependencies: z.array(z.string()).default([]) }).prefault({}),
  tool: z.object({ poetry: z.object({ dependencies: z.unknown() }).partial().optional() }).prefault({}),
});

type Needs = Pick<NonNullable<RunSpec['sandbox']>, 'host' | 'dependencies'>;

export async function planEnvironment(
  { loaded, uploads, fleet }: RolePlanning,
  commands: readonly CommandSpec[],
  programs: readonly string[],
): Promise<Needs> {
  const { agent, sandbox = {} } = loaded.config;
  const written = agent && 'command' in agent ? agent.command : [];
  const folders = [...new Set([projectFolderOf(loaded.folder, written), loaded.folder])];
  // A config that comes from elsewhere must not be shown any of this machine.
  const isLocal = fleet === undefined && !readsAreWatched() && sandbox.image === undefined;
  const host = isLocal
    ? await atField(loaded, 'agent', () =>
        findInstallations(folders, [...written.slice(0, 1), ...programs], loaded.folder),
      )
    : undefined;

  if (!(sandbox.install ?? sandbox.image === undefined)) return { host };
  const usesNode = commands.some(({ command: [program = ''], label }) => !label && NODE.test(program));
  const lists = await atField(loaded, 'sandbox.install', async () => [
    ...(programs.some((program) => PYTHON.test(program)) ? await firstOf(folders, pythonNeeds) : []),
    ...(usesNode ? await firstOf(folders, nodeNeeds) : []),
  ]);
  if (lists.length === 0 && sandbox.install)
    throw loaded.errorAt(
      'sandbox.install',
      'no requirements.txt, pyproject.toml or package.json lists what a command needs',
    );
  return { host, dependencies: lists.length > 0 ? await storeFiles(uploads, new Map(lists)) : undefined };
}

async function firstOf(folders: string[], read: (folder: string) => Promise<FileTree>): Promise<FileTree> {
  for (const folder of folders) {
    const files = await read(folder);
    if (files.size > 0) return files;
  }
  return new Map();
}

async function textOf(path: string): Promise<string | undefined> {
  return existsSync(path) ? (await readTextFile(path, MOST_BYTES)).text : undefined;
}

/** Each file that a list names, such as a wheel, a folder of wheels or another list. */
async function namedFiles(folder: string, names: readonly string[]): Promise<FileTree> {
  const files: FileTree = new Map();
  for (const name of names.map((each) => each.replace(/^\.\/|\/$/g, ''))) {
    if (/^\/|(^|\/)\.\.?(\/|$)/.test(name) || !existsSync(join(folder, name))) continue;
    const [, inside] = attempt(() => readdirSync(join(folder, name)));
    for (const path of inside
      ?.filter((each) => /\.(whl|tar\.gz)$/.test(each))
      .map((each) => `${name}/${each}`) ?? [name])
      files.set(path, fileOf(await readBytes(join(folder, path), MOST_BYTES)));
  }
  return files;
}

async function pythonNeeds(folder: string): Promise<FileTree> {
  const listed =
    (await textOf(join(folder, 'requirements.txt')))?.split(/\r?\n/) ?? (await declaredIn(folder));
  const lines = listed.filter((line) => !/^\s*(#|$)/.test(line) && !NEEDLESS.test(line));
  if (lines.length === 0) return new Map();
  const names = lines.flatMap(
    (line) =>
      /^\s*(?:(?:-[rcf]|--requirement|--constraint|--find-links)[ =]+(\S+)|(\S+\.(?:whl|tar\.gz)))/
        .exec(line)
        ?.slice(1)
        .find(Boolean) ?? [],
  );
  return new Map([
    ...(await namedFiles(folder, names)),
    ['requirements.txt', fileOf(`${lines.join('\n')}\n`)],
  ]);
}

async function declaredIn(folder: string): Promise<string[]> {
  const path = join(folder, 'pyproject.toml');
  const text = (await textOf(path)) ?? '';
  if (text === '') return [];
  const { parse } = await import('smol-toml');
  const [error, read] = attempt(() => pyprojectSchema.parse(parse(text)));
  if (!read) throw new InputError(`${path} can't be read: ${messageOf(error).split('\n')[0] ?? ''}`);
  const { project, tool } = read;
  if (project.dependencies.length > 0 || !isRecord(tool.poetry?.dependencies)) return project.dependencies;
  // Poetry writes versions in a way of its own, so only the names carry over.
  return Object.keys(tool.poetry.dependencies).filter((name) => name !== 'python');
}

async function nodeNeeds(folder: string): Promise<FileTree> {
  const manifest = parseJson((await textOf(join(folder, 'package.json'))) ?? '');
  const listed = isRecord(manifest) && isRecord(manifest.dependencies) ? manifest.dependencies : {};
  const dependencies = Object.entries(listed).filter(([name]) => !NEEDLESS.test(name));
  if (dependencies.length === 0) return new Map();
  const local = dependencies.flatMap(
    ([, version]) => /^file:(.+\.tgz)$/.exec(JSON.stringify(version).slice(1, -1))?.[1] ?? [],
  );
  const files = await namedFiles(folder, [...local, 'package-lock.json']);
  return files.set(
    'package.json',
    fileOf(JSON.stringify({ dependencies: Object.fromEntries(dependencies) })),
  );
}
