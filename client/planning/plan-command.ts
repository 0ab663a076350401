import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve } from 'node:path';
import type { CommandHook, PresetConfig } from '../../core/config/hooks';
import { PRESETS } from '../../core/config/presets';
import { isWithin, under } from '../../core/files/paths';
import type { ArtifactSpec, CommandSpec, HookSpec } from '../../core/run/spec';
import type { Fleet } from '../../infra/fleet/presence';
import { installationOf } from '../../infra/host/installations';
import { movedUnder, storeFiles, type FileTree } from '../../infra/sandbox/file-tree';
import { readTree } from '../../infra/sandbox/host-files';
import { SUPPORT_FOLDER } from '../../infra/sandbox/sandbox';
import type { Archive } from '../../infra/store/archive';
import { atField, type LoadedConfig } from '../config/load-config';

export interface RolePlanning {
  loaded: LoadedConfig;
  uploads: Archive;
  artifacts: Record<string, ArtifactSpec>;
  /** Present on a cluster. */
  fleet?: Fleet;
}

const SCRIPT = /^(\.\.?\/\S+|[\w./-]+\.(py|[cm]?js|ts|sh|rb|pl))$/;

export function planPreset({ preset, model, ...options }: PresetConfig): HookSpec {
  const { command, env, provider } = PRESETS[preset];
  const choice = model === undefined ? [] : ['--model', model.replace(`${provider}/`, '')];
  return { ...options, kind: 'command', preset, command: [...command, ...choice], io: 'text', env };
}

/** Files that the command line names, and those under `files`, travel with the run. */
export async function planCommand(
  { loaded, uploads, artifacts }: RolePlanning,
  role: string,
  hook: CommandHook,
  hasOwnWorkspace = false,
): Promise<CommandSpec> {
  if (hook.io === 'junit' && role !== 'scorer')
    throw loaded.errorAt(`${role}.io`, '"junit" is only for a scorer');
  const support: FileTree = new Map();
  const copies: NonNullable<CommandSpec['copies']> = [];
  const take = (given: string, field: string): Promise<string> =>
    atField(loaded, field, async () => {
      const path = resolve(loaded.folder, given);
      const name = supportNameOf(loaded.folder, path);
      const tree = await readTree(path, {
        megabytes: 64,
        files: 10_000,
      });
      for (const [inside, file] of movedUnder(name, tree)) support.set(inside, file);
      for (const each of role === 'agent' ? Object.values(artifacts) : []) {
        if (each.path === undefined || each.frozen) continue;
        const [inner, outer] = [relative(path, each.path), relative(each.path, path)];
        if (!inner.startsWith('..')) copies.push({ from: each.mount, to: under(name, inner) });
        else if (!outer.startsWith('..')) copies.push({ from: under(each.mount, outer), to: name });
      }
      return under(SUPPORT_FOLDER, name);
    });
  for (const given of hook.files) await take(given, `${role}.files`);

  const { data } = loaded.config;
  const mounted = role === 'proposer' ? [] : Object.values(artifacts);
  const workspaceHasMore =
    hasOwnWorkspace ||
    role === 'scorer' ||
    data.files !== undefined ||
    mounted.some(({ strategy }) => strategy === 'file-tree');
  const mayNameFolders = data.files === undefined && data.scorerFiles === undefined;
  const runsPytest = hook.command.some((word) => word.endsWith('pytest'));
  const command: string[] = [];
  for (const [index, word] of withBareProgram(hook.command, loaded.folder).entries()) {
    const path = resolve(loaded.folder, word);
    // A bare word such as the `test` of `npm test` is no path, even where a folder has that name.
    const isFolder =
      mayNameFolders &&
      (word.includes('/') || runsPytest) &&
      path.startsWith(`${loaded.folder}/`) &&
      existsSync(path);
    const isFile =
      (isFolder || isFileAt(path)) &&
      !(isAbsolute(word) && (index === 0 || relative(loaded.folder, path).startsWith('..')));
    // An artifact's own file must be the candidate's copy in the workspace, and never the original.
    const owner = isFile
      ? mounted.find((each) => each.path !== undefined && isWithin(path, each.path))
      : undefined;
    const isMissingScript =
      index <= 1 &&
      SCRIPT.test(word) &&
      !isAbsolute(word) &&
      !workspaceHasMore &&
      !mounted.some(({ mount }) => mount === word);
    if (owner) command.push(`./${under(owner.mount, relative(owner.path ?? '', path))}`);
    else command.push(isFile || isMissingScript ? await take(word, `${role}.command`) : word);
  }
  const own = [...support].filter(([path]) => !copies.some(({ to }) => isWithin(path, to)));
  const files = await storeFiles(uploads, new Map(own));
  return { ...hook, kind: 'command', command, files, copies: copies.length > 0 ? copies : undefined };
}

/** A file outside the config's folder keeps its own folders, so that two of one name stay apart. */
export function supportNameOf(folder: string, path: string): string {
  return relative(folder, path).replace(/\.\.(?=\/|$)/g, '_');
}

/** The environment's programs come first in a sandbox's PATH, so a command needs neither a path into it nor `uv run`. */
function withBareProgram([program = '', ...rest]: readonly string[], folder: string): string[] {
  const [verb, next = '-'] = rest;
  if (program === 'uv' && verb === 'run' && !next.startsWith('-'))
    return [...(next.endsWith('.py') ? ['python3'] : []), ...rest.slice(1)];
  return [!isAbsolute(program) && installationOf(program, folder) ? basename(program) : program, ...rest];
}

export function isFileAt(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
