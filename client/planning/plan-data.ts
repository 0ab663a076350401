import { createHash } from 'node:crypto';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { uniq } from 'es-toolkit/array';
import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import { InputError, required } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import type { ArtifactSpec } from '../../core/run/spec';
import type { Split, SplitRatios, StoredTask } from '../../core/tasks/task';
import { folded } from '../../core/text';
import { chooseColumns, requireColumn, type Columns } from '../../infra/data/columns';
import { numberedRows, tableOfObjects } from '../../infra/data/json-rows';
import { readTable, tasksOf } from '../../infra/data/read-tasks';
import { columnKey, type Table } from '../../infra/data/table';
import type { Archive } from '../../infra/store/archive';
import { atField, atPlace, type LoadedConfig } from '../config/load-config';
import { benchmarkTables } from '../trials/benchmark-data';
import { artifactHolding } from './layer-zero';
import { TaskFiles } from './task-files';

export interface DataNeeds {
  home: string;
  uploads: Archive;
  artifacts: Record<string, ArtifactSpec>;
  /** Why a row's expected value is of no use. Undefined if the run needs none. */
  checkExpected?: (expected: Json) => string | undefined;
  /** The placeholders that will be filled, with the field that has each and its version's name. */
  placeholders: { name: string; isPython: boolean; field: string; version: string }[];
  /** The columns by which the library knows its tasks. */
  identityColumns: string[];
  /** Keeps only the tasks with these identities, and puts them in these splits. */
  splits?: ReadonlyMap<string, Split>;
}

export interface PlannedData {
  tasks: StoredTask[];
  ratios: SplitRatios;
  identityColumns: string[];
  fingerprint: Hash;
  warnings: string[];
}

export const DEFAULT_RATIOS: SplitRatios = { train: 0.5, validation: 0.25, test: 0.25 };
/** With a training file and no validation file, the training file is divided like this. */
const TRAINING_FILE_RATIOS: SplitRatios = { train: 2 / 3, validation: 1 / 3, test: 0 };

export async function planData(loaded: LoadedConfig, needs: DataNeeds): Promise<PlannedData> {
  const { data, agent = {} } = loaded.config;
  const { benchmark } = data;
  const listed =
    benchmark &&
    (await atField(loaded, 'data.benchmark', () =>
      benchmarkTables(loaded.folder, benchmark, 'evolvable' in agent),
    ));
  const sources = listed ? sourcesOf(loaded, needs, listed.tables) : await readSources(loaded, needs);
  const fingerprint = createHash('sha256');
  let tasks: StoredTask[] = [];
  let identityColumns: string[] = needs.identityColumns;

  for (const { table, split } of sources) {
    if (table.rows.length === 0) throw loaded.errorAt('data', `${table.source} has no rows`);
    const columns = chooseColumns(table, { ...data, ...listed?.columns });
    if (needs.checkExpected && columns.expected === undefined) {
      throw loaded.errorAt(
        'data.expected',
        `which column of ${table.source} holds the expected answer? It has: ${table.columns.join(', ')}.`,
      );
    }
    // Choosing other input columns must not make old rows look new, or training rows could become test rows.
    const remembered =
      identityColumns.length > 0 && identityColumns.every((key) => table.columns.includes(key));
    const fileColumns = (['files', 'scorerFiles'] as const).flatMap((field) =>
      data[field] === undefined ? [] : [{ field, key: requireColumn(table, data[field], `data.${field}`) }],
    );
    // The same request about other fixtures is another task.
    if (!remembered)
      identityColumns = [
        ...columns.input,
        ...fileColumns.filter(({ field }) => field === 'files').map(({ key }) => key),
      ];
    const template = templateColumnsIn(loaded, table, columns, needs);
    const read = tasksOf(table, columns, {
      identity: identityColumns,
      template,
      checkExpected: needs.checkExpected,
    });
    if (loaded.config.parallel === 'cluster') attachClusters(loaded, table, read, columns);
    for (const column of fileColumns) await attachFiles(loaded, needs, table, read, column);
    for (const { files, scorerFiles } of read) fingerprint.update((files ?? '') + (scorerFiles ?? ''));
    tasks = tasks.concat(split ? read.map((task) => ({ ...task, split })) : read);
    for (const row of table.rows) fingerprint.update(JSON.stringify([split, row.cells]));
  }
  const { splits } = needs;
  if (splits)
    tasks = tasks
      .filter(({ identity }) => splits.has(identity))
      .map((task) => ({ ...task, split: splits.get(task.identity) }));
  return {
    tasks,
    ratios:
      data.train === undefined && sources.length === 1
        ? (data.split ?? DEFAULT_RATIOS)
        : TRAINING_FILE_RATIOS,
    identityColumns,
    fingerprint: fingerprint.digest('hex'),
    warnings: sources.flatMap(({ table }) => table.warnings),
  };
}

/** By default a task's cluster is its expected value. */
function attachClusters(
  { config, errorAt }: LoadedConfig,
  table: Table,
  tasks: StoredTask[],
  columns: Columns,
): void {
  const { cluster } = config.data;
  const key = cluster === undefined ? columns.expected : requireColumn(table, cluster, 'data.cluster');
  if (key === undefined) throw errorAt('data.cluster', 'is missing: name the column that groups the tasks');
  for (const [index, { cells }] of table.rows.entries())
    required(tasks[index], 'task').cluster = folded(asText(own(cells, key)));
}

async function attachFiles(
  { folder }: LoadedConfig,
  { uploads, artifacts }: DataNeeds,
  { source, rows }: Table,
  tasks: StoredTask[],
  { field, key }: { field: 'files' | 'scorerFiles'; key: string },
): Promise<void> {
  const folders = uniq([isAbsolute(source) ? dirname(source) : folder, folder]);
  const files = new TaskFiles(uploads, folders, (path) => {
    const holder = field === 'scorerFiles' ? artifactHolding(artifacts, path) : undefined;
    if (holder !== undefined)
      throw new InputError(
        `${path} is only for the scorer, but lies in the artifact ${holder}. Move it, or add it to "exclude".`,
      );
  });
  for (const [index, { place, cells }] of rows.entries()) {
    const task = required(tasks[index], 'task');
    task[field] = await atPlace(`${source}, ${place}, "${key}"`, () => files.store(own(cells, key)));
  }
}

interface Source {
  table: Table;
  split?: Split;
}

async function readSources(loaded: LoadedConfig, needs: DataNeeds): Promise<Source[]> {
  const { data } = loaded.config;
  const given = (['path', 'train', 'rows', 'huggingface'] as const).filter((key) => data[key] !== undefined);
  if (given.length !== 1)
    throw loaded.errorAt(
      'data',
      'needs exactly one of path, train (with test), rows, huggingface and benchmark',
    );
  const stray = (data.train === undefined ? (['validation', 'test'] as const) : (['split'] as const)).find(
    (key) => data[key],
  );
  if (stray) throw loaded.errorAt(`data.${stray}`, `can't be used with data.${given.join()}`);

  const file = (field: 'path' | Split): Promise<Table> =>
    atField(loaded, `data.${field}`, () =>
      (loaded.readTable ?? readTable)(resolve(loaded.folder, data[field] ?? ''), data),
    );
  if (data.path !== undefined) return [{ table: await file('path') }];
  if (data.rows) return [{ table: tableOfObjects('data.rows', numberedRows(data.rows)) }];
  if (data.huggingface) {
    const { fetchHuggingFace } = await import('../../infra/data/hugging-face.js');
    return [{ table: await fetchHuggingFace(data.huggingface, join(needs.home, 'cache', 'huggingface')) }];
  }
  const tables: Partial<Record<Split, Table>> = {};
  for (const split of ['train', 'validation', 'test'] as const)
    if (data[split] !== undefined) tables[split] = await file(split);
  return sourcesOf(loaded, needs, tables);
}

/** Training rows are divided among the splits that have none, except that only a benchmark's become test rows. */
function sourcesOf(
  { config: { data, confirm }, errorAt }: LoadedConfig,
  { splits }: DataNeeds,
  { train, validation, test }: Partial<Record<Split, Table>>,
): Source[] {
  const table = required(train, 'train');
  if (data.benchmark && !validation && !test) return [{ table }];
  if (data.split) throw errorAt('data.split', "can't be used with a benchmark that has splits of its own");
  if (!test && confirm && !splits)
    throw data.benchmark
      ? errorAt(
          'data.benchmark',
          'it has no test tasks. Name their split in "splits", or set "confirm: false".',
        )
      : errorAt('data.test', 'is missing. Give a test file, or set "confirm: false".');
  return [
    { table, split: validation && 'train' },
    ...(validation ? [{ table: validation, split: 'validation' as const }] : []),
    ...(test ? [{ table: test, split: 'test' as const }] : []),
  ];
}

function templateColumnsIn(
  loaded: LoadedConfig,
  table: Table,
  columns: Columns,
  needs: DataNeeds,
): [string, string][] {
  const filled = new Map<string, string>();
  const visible = [...columns.input, ...columns.meta.map(([, key]) => key)];
  for (const { name, isPython, field, version } of needs.placeholders) {
    const key = columnKey(name);
    // Single braces also show the form of a reply, as in "Answer: {answer}".
    if (isPython && (key === columns.expected || !table.columns.includes(key))) continue;
    const refuse = (problem: string): never => {
      throw loaded.errorAt(field, `${isPython ? `{${name}}` : `{{${name}}}`} in ${version} ${problem}`);
    };
    if (isPython && !visible.includes(key))
      refuse(
        `is a column of ${table.source} that the agent isn't shown. To fill it in, add it to data.meta. If it only shows the form of a reply, call it something else.`,
      );
    if (key === columns.expected) refuse('names the expected column, which the agent must not see');
    const choices = table.columns.filter((column) => column !== columns.expected);
    if (choices.includes(key)) filled.set(name, key);
    else if (key !== 'input') refuse(`is not a column of ${table.source}.${suggestion(key, choices)}`);
  }
  return [...filled];
}
