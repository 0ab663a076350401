import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { explain } from '../../core/config/explain';
import { fieldsOf, methodProblems } from '../../core/config/method-keys';
import type { Config } from '../../core/config/schema';
import { InputError } from '../../core/errors';
import { isRecord } from '../../core/json';
import { configOfPromptfoo, isPromptfooConfig } from '../../infra/data/promptfoo-config';
import type { TableReader } from '../../infra/data/read-table';
import { readTextFile } from '../../infra/data/text-file';
import type { LentFunctions } from '../../infra/hooks/function-hook';
import { configSchema, methodOf, METHODS } from '../../methods/registry';
import { takeFunctions, type ProgramConfig } from './functions';
import { errorFor, parseYaml, shownPath, withoutSchemaKey, type Located } from './yaml-document';

const DEFAULT_NAMES = [
  'ratchet.yaml',
  'ratchet.yml',
  'ratchet.json',
  'promptfooconfig.yaml',
  'promptfooconfig.yml',
];
const MOST_CONFIG_BYTES = 4 * 1024 * 1024;

/** A config as it was written, and where its fields are. */
export interface ConfigSource extends Located {
  /** What its paths are relative to. */
  folder: string;
  file?: string;
  /** Reads its data files, if they may have been read already. */
  readTable?: TableReader;
  /** The functions that a program's config held. */
  functions?: LentFunctions;
}

export interface LoadedConfig extends ConfigSource {
  config: Config;
  /** An error that names the file, the line and the field. */
  errorAt: (field: string, message: string) => InputError;
}

export function inlineConfig(value: unknown, folder: string): ConfigSource {
  return { ...takeFunctions(value), folder, locate: () => 'config' };
}

/** `path` is a config file, or a folder that holds one under a usual name. */
export async function readConfigFile(path: string): Promise<ConfigSource> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const file = isFolder ? DEFAULT_NAMES.map((name) => join(path, name)).find(existsSync) : path;
  if (file === undefined) {
    throw new InputError(
      `there is no ratchet.yaml in ${resolve(path)}. Create one with "ratchet init", or pass --data FILE --model NAME.`,
    );
  }
  const { value, locate } = parseYaml((await readTextFile(file, MOST_CONFIG_BYTES)).text, shownPath(file));
  if (!isRecord(value))
    throw new InputError(
      `${shownPath(file)}: a config must be a mapping with keys such as data, artifacts and agent`,
    );
  const place = { folder: resolve(dirname(file)), file: resolve(file) };
  if (!isPromptfooConfig(value)) return { ...place, value, locate };
  return { ...place, value: await configOfPromptfoo(value, place.file), locate: () => shownPath(file) };
}

/** A config object, or the path of a config file or of a folder that holds one. */
export type ConfigInput = ProgramConfig | string;

export interface ConfigOptions {
  /** What the paths in a config object are relative to. Default: the working directory. */
  cwd?: string;
  /** @internal The command's flags, which are laid over the config. */
  amend?: (source: ConfigSource) => ConfigSource;
  /** @internal For an upload: whose it is, and the libraries that only the server's own configs may use. */
  sender?: { name: string; closedLibraries: string[] };
}

export async function configSourceOf(config: unknown, options: ConfigOptions): Promise<ConfigSource> {
  const { cwd = '.', amend } = options;
  const source =
    typeof config === 'string'
      ? await readConfigFile(resolve(cwd, config))
      : inlineConfig(config, resolve(cwd));
  return amend?.(source) ?? source;
}

export function checkConfig(source: ConfigSource): LoadedConfig {
  const reserved = reservedKeyIn(source.value);
  if (reserved) throw errorFor(source, [{ path: reserved, message: 'is a reserved word' }]);
  const parsed = configSchema.safeParse(withoutSchemaKey(source.value));
  const fields = fieldsOf(source.value);
  const problems = parsed.success
    ? methodProblems(parsed.data, fields, METHODS)
    : explain(parsed.error, source.value);
  if (!parsed.success || problems.length > 0) throw errorFor(source, problems);
  return {
    ...source,
    config: methodOf(parsed.data).config?.withDefaults?.(parsed.data, fields) ?? parsed.data,
    errorAt: (field, message) => new InputError(`${source.locate(field.split('.'))}: ${field}: ${message}`),
  };
}

/** The schema would drop an actor or a command of this name without a word. */
function reservedKeyIn(value: unknown, depth = 3): string[] | undefined {
  for (const [key, inner] of depth > 0 && isRecord(value) ? Object.entries(value) : []) {
    const rest = key === '__proto__' ? [] : reservedKeyIn(inner, depth - 1);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

async function reworded<T>(work: () => T | Promise<T>, reword: (message: string) => InputError): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof InputError ? reword(error.message) : error;
  }
}

/** Puts `place` in front of whatever input error `work` throws. */
export function atPlace<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  return reworded(work, (message) => new InputError(`${place}: ${message}`));
}

export function atField<T>(loaded: LoadedConfig, field: string, work: () => T | Promise<T>): Promise<T> {
  return reworded(work, (message) => loaded.errorAt(field, message));
}
