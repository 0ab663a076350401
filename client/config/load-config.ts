import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { describeProblem, explain } from '../../core/config/explain';
import { methodProblems, withMethodDefaults } from '../../core/config/method-keys';
import { configSchema, type Config } from '../../core/config/schema';
import { InputError, messageOf } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { TableReader } from '../../infra/data/read-tasks';
import { readTextFile } from '../../infra/data/text-file';

const DEFAULT_NAMES = ['ratchet.yaml', 'ratchet.yml', 'ratchet.json'];
const MOST_CONFIG_BYTES = 4 * 1024 * 1024;
const PROBLEMS_SHOWN = 5;

/** A config as it was written, and where its fields are. */
export interface ConfigSource {
  value: unknown;
  /** What its paths are relative to. */
  folder: string;
  file?: string;
  /** Reads its data files, if they may have been read already. */
  readTable?: TableReader;
  locate(path: readonly PropertyKey[]): string;
}

export interface LoadedConfig {
  config: Config;
  folder: string;
  file?: string;
  readTable?: TableReader;
  /** An error that names the file, the line and the field. */
  errorAt: (field: string, message: string) => InputError;
}

export function inlineConfig(value: unknown, folder: string): ConfigSource {
  return { value, folder, locate: () => 'config' };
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
  const shown = relative('.', file).startsWith('..') ? file : relative('.', file);
  const lineCounter = new LineCounter();
  const { text } = await readTextFile(file, MOST_CONFIG_BYTES);
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter,
    prettyErrors: false,
    merge: true,
  });
  const at = (offset: number): string => `${shown}:${lineCounter.linePos(offset).line}`;

  const [error] = document.errors;
  if (error) throw new InputError(`${at(error.pos[0])}: not valid YAML: ${error.message}`);
  let value: unknown;
  try {
    value = document.toJS();
  } catch (cause) {
    throw new InputError(`${shown}: not valid YAML: ${messageOf(cause)}`);
  }
  if (!isRecord(value))
    throw new InputError(`${shown}: a config must be a mapping with keys such as data, artifacts and agent`);
  return {
    value,
    folder: resolve(dirname(file)),
    file: resolve(file),
    locate(field) {
      const offset = offsetOf(document, field);
      return offset === undefined ? shown : at(offset);
    },
  };
}

export interface ConfigOptions {
  /** What the paths in a config object are relative to. Default: the working directory. */
  cwd?: string;
  /** @internal The command's flags, which are laid over the config. */
  amend?: (source: ConfigSource) => ConfigSource;
}

export async function configSourceOf(
  config: unknown,
  { cwd = '.', amend }: ConfigOptions,
): Promise<ConfigSource> {
  const source =
    typeof config === 'string'
      ? await readConfigFile(resolve(cwd, config))
      : inlineConfig(config, resolve(cwd));
  return amend?.(source) ?? source;
}

export function checkConfig(source: ConfigSource): LoadedConfig {
  const parsed = configSchema.safeParse(source.value);
  const problems = parsed.success
    ? methodProblems(parsed.data, source.value)
    : explain(parsed.error, source.value);
  if (!parsed.success || problems.length > 0) {
    throw new InputError(
      problems
        .slice(0, PROBLEMS_SHOWN)
        .map((problem) => `${source.locate(problem.path)}: ${describeProblem(problem)}`)
        .join('\n'),
    );
  }
  return {
    config: withMethodDefaults(parsed.data, source.value),
    folder: source.folder,
    file: source.file,
    readTable: source.readTable,
    errorAt: (field, message) => new InputError(`${source.locate(field.split('.'))}: ${field}: ${message}`),
  };
}

/** Puts the field's place in front of whatever input error `work` throws. */
export async function atField<T>(
  loaded: LoadedConfig,
  field: string,
  work: () => T | Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof InputError ? loaded.errorAt(field, error.message) : error;
  }
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  let [node, offset]: [unknown, number | undefined] = [document.contents, undefined];
  for (const part of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part)
      : undefined;
    const item: unknown = isSeq(node) && typeof part === 'number' ? node.items[part] : undefined;
    const marker = pair?.key ?? item;
    if (!isNode(marker)) break;
    [node, offset] = [pair ? pair.value : item, marker.range?.[0]];
  }
  return offset;
}
