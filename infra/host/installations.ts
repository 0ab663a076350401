// Finds the Python and the Node that a project's own shell would use, so that a sandbox can be shown them read-only.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors';
import type { HostInstallations } from '../../core/run/spec';
import { findOnPath } from './processes';

export const PYTHON = /(^|\/)(python[\d.]*|pytest)$/;
export const NODE = /(^|\/)(node|npm|npx|tsx)$/;

const USUAL_NAMES = ['.venv', 'venv', 'env', '.conda'];
/** Not the whole prefix, which may be the project's own folder, or ~/.local with all that is kept there. */
const SHOWN = ['bin', 'lib', 'lib64', 'ssl', 'pyvenv.cfg'];
const SYSTEM = /^\/(usr(\/|$)|$)/;
const ASK = `import json, site, sys
print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, site.getusersitepackages() if site.ENABLE_USER_SITE else ""]))`;

/** A virtual environment, whether venv, uv or conda made it. */
export function isInstallation(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)));
}

/** The environment that a path such as `.venv/bin/python` is a program of. */
export function installationOf(program: string, folder: string): string | undefined {
  const prefix = dirname(dirname(resolve(folder, program)));
  return program.includes('/bin/') && isInstallation(prefix) ? prefix : undefined;
}

/** `programs` are as the config has them, relative to `base`. Undefined if the system's own are all that is needed. */
export async function findInstallations(
  folders: readonly string[],
  programs: readonly string[],
  base: string,
): Promise<HostInstallations | undefined> {
  const active = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX];
  const environment = [
    ...programs.map((program) => installationOf(program, base)),
    ...folders.flatMap((folder) => USUAL_NAMES.map((name) => join(folder, name))),
    ...active,
  ].find(
    (prefix) =>
      prefix && isInstallation(prefix) && lstatSync(join(prefix, 'bin/python'), { throwIfNoEntry: false }),
  );
  const named = programs.find((program) => PYTHON.test(program))?.replace(/(.*\/)?pytest$/, 'python3');
  const onPath = named && (named.startsWith('/') ? named : findOnPath(basename(named)));
  const usesNode = programs.some((program) => NODE.test(program));
  const isOwnName =
    named !== undefined && environment !== undefined && existsSync(join(environment, 'bin', basename(named)));
  const interpreter =
    named?.startsWith('/') || environment === undefined || (named && !isOwnName && onPath)
      ? onPath
      : join(environment, 'bin/python');

  const python =
    interpreter && (named ?? !usesNode) ? await askPython(interpreter, folders[0] ?? base) : undefined;
  const node = usesNode ? dirname(dirname(realpathSync(process.execPath))) : undefined;
  const prefixes = [...new Set([...(python?.prefixes ?? []), node ?? '/'])].filter(
    (prefix) => !SYSTEM.test(prefix),
  );
  const nodeModules = usesNode ? nearest(folders[0] ?? base, 'node_modules') : undefined;
  const userSite = python?.userSite && existsSync(python.userSite) ? python.userSite : undefined;
  const shown = [
    ...prefixes.flatMap((prefix) => SHOWN.map((name) => join(prefix, name))),
    nodeModules,
    userSite,
  ];
  const mounts = shown.filter((path): path is string => path !== undefined && existsSync(path));
  const path = [nodeModules && join(nodeModules, '.bin'), python?.bin, node && join(node, 'bin')];
  if (mounts.length === 0) return undefined;
  return {
    mounts,
    path: path.filter((each): each is string => !!each && !SYSTEM.test(each)),
    nodeModules,
    userSite,
  };
}

/** A pyenv shim stands for another program in each folder, so the interpreter itself is asked. */
async function askPython(interpreter: string, cwd: string) {
  try {
    const { stdout } = await promisify(execFile)(
      interpreter,
      ['-E', '-c', `import sys; del sys.path[0]\n${ASK}`],
      {
        cwd,
        timeout: 30_000,
      },
    );
    const [executable, prefix, base, userSite] = z
      .tuple([z.string(), z.string(), z.string(), z.string()])
      .parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''));
    const linked = linksFrom(executable).map((path) => dirname(dirname(path)));
    return { bin: dirname(executable), prefixes: [prefix, base, ...linked], userSite };
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim();
    throw new InputError(
      `${interpreter} does not start: ${said ? said : (messageOf(error).split('\n')[0] ?? '')}`,
    );
  }
}

function linksFrom(path: string): string[] {
  return lstatSync(path).isSymbolicLink()
    ? [path, ...linksFrom(resolve(dirname(path), readlinkSync(path)))]
    : [path];
}

function nearest(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name);
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), name);
}
