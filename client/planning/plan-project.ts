// A command agent runs in a copy of its own folder, so that it finds its modules and files where it always has.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import ignore from 'ignore';
import { InputError } from '../../core/errors';
import { globMatcher, isWithin, under } from '../../core/files/paths';
import type { CommandHook } from '../../core/config/hooks';
import type { CommandSpec } from '../../core/run/spec';
import { readTextFile } from '../../infra/data/text-file';
import { isInstallation } from '../../infra/host/installations';
import { movedUnder, storeFiles } from '../../infra/sandbox/file-tree';
import { readTree } from '../../infra/sandbox/host-files';
import { hashBytes, hashValue } from '../../infra/store/hashing';
import { filesOfOthers } from './layer-zero';
import { isFileAt, supportNameOf, type RolePlanning } from './plan-command';

/** Every rollout unpacks it. */
const LIMITS = { megabytes: 16, files: 2000 };
const SCRIPT = /\.(py|[cm]?[jt]s|sh|rb|pl)$/;
const CODE = /\.(py|[cm]?[jt]s|sh|rb|pl|toml|ya?ml|ini)$/;

/** What may hold keys or answers, and what no agent needs. `files` brings any of it in. */
const isLeftOut = globMatcher([
  ...[
    '.*',
    '*.env',
    '*secret*',
    '*credential*',
    '*service?account*',
    '*.pem',
    '*.key',
    '*.p12',
    'id_rsa*',
    'id_ed25519*',
  ],
  ...[
    '*.csv',
    '*.tsv',
    '*.jsonl',
    '*.ndjson',
    '*.parquet',
    '*.xlsx',
    '*.ipynb',
    '*.log',
    'ratchet*.yaml',
    'ratchet*.yml',
  ],
  ...[
    'node_modules',
    'package-lock.json',
    'uv.lock',
    '*.egg-info',
    '*.whl',
    '*.tgz',
    '*.gguf',
    '*.safetensors',
  ],
]);

/** The config's folder, unless the agent's script lies outside it. */
export function projectFolderOf(folder: string, command: readonly string[]): string {
  const script = command
    .filter((word) => !isAbsolute(word))
    .map((word) => resolve(folder, word))
    .find((path) => SCRIPT.test(path) && isFileAt(path));
  return script === undefined || isWithin(script, folder) ? folder : dirname(script);
}

/**
 * Undefined where a copy could give answers away: evolved code may read anything in it, and the scorer's files may lie
 * anywhere in it. The agent then gets only what `files` names.
 */
export async function planProject(
  { loaded, uploads, artifacts }: RolePlanning,
  hook: CommandHook,
  warnings: string[],
): Promise<CommandSpec['project']> {
  const { config } = loaded;
  const evolvesFolder = Object.values(artifacts).some(({ strategy }) => strategy === 'file-tree');
  if (evolvesFolder || config.data.scorerFiles !== undefined) return undefined;

  const root = projectFolderOf(loaded.folder, hook.command);
  const listing = join(root, '.gitignore');
  const ignored = ignore().add(existsSync(listing) ? (await readTextFile(listing, 1024 * 1024)).text : '');
  const own = Object.values(artifacts).flatMap(({ path, mount }) =>
    path !== undefined && isWithin(path, root) ? [{ path, mount }] : [],
  );
  const others = new Set([...filesOfOthers(loaded), ...own.map(({ path }) => path)]);
  const skip = (inside: string): boolean => {
    const path = join(root, inside);
    const isFile = isFileAt(path);
    // An exported run's folder, a home under another name and a virtual environment are none of the agent's.
    const isForeign = !isFile && (isInstallation(path) || existsSync(join(path, 'temporal', 'users')));
    return (
      isLeftOut(inside) || others.has(path) || isForeign || ignored.ignores(isFile ? inside : `${inside}/`)
    );
  };
  try {
    const tree = await readTree(root, { ...LIMITS, skip });
    const name = supportNameOf(loaded.folder, root);
    const code = [...tree]
      .filter(([path]) => CODE.test(path))
      .map(([path, { content }]) => [path, hashBytes(content)]);
    return {
      folder: name,
      files: await storeFiles(uploads, movedUnder(name, tree)),
      code: hashValue(Object.fromEntries(code)),
      copies: own.map(({ path, mount }) => ({ from: mount, to: under(name, relative(root, path)) })),
      // A task's fixtures are all that such an agent expects to see in its workspace.
      isWorkingFolder: name === '' && config.data.files === undefined,
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    warnings.push(
      `${error.message}, so the agent gets only its script and its "files". What .gitignore lists is left out.`,
    );
    return undefined;
  }
}
