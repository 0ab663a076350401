import { createHash } from 'node:crypto';
import { dirname, isAbsolute } from 'node:path';
import { uniq } from 'es-toolkit/array';
import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import { InputError, required } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import type { ArtifactSpec } from '../../core/run/spec';
import { mapImages } from '../../core/tasks/conversation';
import type { Split, SplitRatios, StoredTask } from '../../core/tasks/task';
import { folded } from '../../core/text';
import {
  ASKED,
  chooseColumns,
  identityColumnsOf,
  requireColumn,
  type Columns,
} from '../../infra/data/columns';
import { tasksOf } from '../../infra/data/read-tasks';
import { columnKey, type Table } from '../../infra/data/table';
import type { Archive } from '../../infra/store/archive';
import { atField, atPlace, type LoadedConfig } from '../config/load-config';
import { benchmarkTables } from '../trials/benchmark-data';
import { mustPassSources, readSources, sourcesOf } from './data-sources';
import { artifactHolding } from './layer-zero';
import { TaskFiles } from './task-files';
import { imageStore } from './task-images';

export interface DataNeeds {
  home: string;
  uploads: Archive;
  artifacts: Record<string, ArtifactSpec>;
  /** Why a row's expected value is of no use. Undefined if the run needs none. */
  checkExpected?: (expected: Json) => string | undefined;
  /** The scorer looks at the choice of tool. */
  scoresCalls?: boolean;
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
  const needsTest = needs.splits === undefined;
  const own = listed
    ? sourcesOf(loaded, needsTest, listed.tables)
    : await readSources(loaded, { ...needs, needsTest });
  const sources = [...own, ...(await mustPassSources(loaded))];
  const fingerprint = createHash('sha256');
  let tasks: StoredTask[] = [];
  let identityColumns: string[] = needs.identityColumns;

  for (const { table, split, mustPass } of sources) {
    if (table.rows.length === 0) throw loaded.errorAt('data', `${table.source} has no rows`);
    const columns = chooseColumns(table, { ...data, ...listed?.columns });
    if (needs.checkExpected && columns.expected === undefined && columns.chat === undefined) {
      throw loaded.errorAt(
        'data.expected',
        `which column of ${table.source} holds the expected answer? It has: ${table.columns.join(', ')}.`,
      );
    }
    // Choosing other input columns must not make old rows look new, or training rows could become test rows.
    const remembered =
      identityColumns.length > 0 &&
      identityColumns.every((key) => table.columns.includes(key.replace(ASKED, '')));
    const fileColumns = (['files', 'scorerFiles'] as const).flatMap((field) =>
      data[field] === undefined ? [] : [{ field, key: requireColumn(table, data[field], `data.${field}`) }],
    );
    // The same request about other fixtures is another task.
    if (!remembered)
      identityColumns = [
        ...identityColumnsOf(columns),
        ...fileColumns.filter(({ field }) => field === 'files').map(({ key }) => key),
      ];
    const template = templateColumnsIn(loaded, table, columns, needs);
    const read = tasksOf(table, columns, {
      identity: identityColumns,
      template,
      checkExpected: needs.checkExpected,
      scoresCalls: needs.scoresCalls,
    });
    await attachImages(loaded, needs, table, read);
    if (loaded.config.parallel === 'cluster') attachClusters(loaded, table, read, columns);
    for (const column of fileColumns) await attachFiles(loaded, needs, table, read, column);
    for (const { files, scorerFiles, messages } of read)
      fingerprint.update(
        (files ?? '') +
          (scorerFiles ?? '') +
          (columns.images.length > 0 ? JSON.stringify(messages ?? null) : ''),
      );
    tasks = tasks.concat(split ? read.map((task) => ({ ...task, split, mustPass })) : read);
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
      data.train === undefined && own.length === 1 && own[0]?.table.rows[0]?.split === undefined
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

/** Where the paths in a data file may lead. */
function foldersOf({ folder }: LoadedConfig, source: string): string[] {
  return uniq([isAbsolute(source) ? dirname(source) : folder, folder]);
}

async function attachImages(
  loaded: LoadedConfig,
  { uploads }: DataNeeds,
  { source, rows }: Table,
  tasks: StoredTask[],
): Promise<void> {
  const store = imageStore(uploads, foldersOf(loaded, source));
  for (const [index, task] of tasks.entries()) {
    const { messages } = task;
    if (messages)
      task.messages = await atPlace(`${source}, ${rows[index]?.place ?? ''}`, () =>
        mapImages(messages, store),
      );
  }
}

async function attachFiles(
  loaded: LoadedConfig,
  { uploads, artifacts }: DataNeeds,
  { source, rows }: Table,
  tasks: StoredTask[],
  { field, key }: { field: 'files' | 'scorerFiles'; key: string },
): Promise<void> {
  const files = new TaskFiles(uploads, foldersOf(loaded, source), (path) => {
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
