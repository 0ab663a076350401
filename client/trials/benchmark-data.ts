// A benchmark's splits as the tables of a run.
import { resolve } from 'node:path';
import type { BenchmarkConfig } from '../../core/config/hooks';
import { InputError } from '../../core/errors';
import type { Split } from '../../core/tasks/task';
import { numberedRows, tableOfObjects } from '../../infra/data/json-rows';
import type { Table } from '../../infra/data/table';
import { readsAreWatched } from '../../infra/host/file-access';
import { partsOf } from '../planning/plan-module';
import { loadBenchmark } from './load';
import { ANSWER_KEYS, columnsOf, requireTasks, rowsOf, tasksOf, type TaskRow } from './task-rows';
import type { BenchmarkAdapter, Task } from './types';

const DEFAULT_LIMIT = 1000;
/** Some adapters return the same tasks for several splits. Such a task counts in the first of these. */
const PRECEDENCE: Split[] = ['train', 'test', 'validation'];

/** Tasks are listed in the caller's process, and never in a server's. Only `evaluate` meets what the agent made. */
export async function benchmarkAt(folder: string, reference: string): Promise<BenchmarkAdapter> {
  if (readsAreWatched())
    throw new InputError('the server runs no uploaded code, so send "tasks" and "privateMetadata" with it');
  const { file, exportName } = partsOf(reference);
  return loadBenchmark(resolve(folder, file), exportName);
}

/** The same benchmark, with all that planning would have to ask its adapter. */
export async function withTasks(folder: string, given: BenchmarkConfig): Promise<BenchmarkConfig> {
  if (given.tasks && given.privateMetadata) return given;
  const { splits = {}, tasks = {}, ...rest } = given;
  const adapter = await benchmarkAt(folder, given.adapter);
  for (const split of given.tasks ? [] : PRECEDENCE) {
    const name = splits[split] === undefined ? split : splits[split];
    if (name !== null) tasks[split] = await tasksOf(adapter, name, given.limit ?? DEFAULT_LIMIT);
  }
  const privateMetadata = [...(given.privateMetadata ?? adapter.privateMetadata ?? ANSWER_KEYS)];
  return { ...rest, tasks, privateMetadata };
}

export async function benchmarkTables(
  folder: string,
  given: BenchmarkConfig,
  forEvolvable: boolean,
): Promise<{ tables: Partial<Record<Split, Table>>; columns: ReturnType<typeof columnsOf> }> {
  const benchmark = await withTasks(folder, given);
  const keyOf = ({ id, input }: Task): string => JSON.stringify([id, input]);
  const seen = new Set<string>();
  const lists = new Map<Split, TaskRow[]>();
  for (const split of PRECEDENCE) {
    const listed = requireTasks(benchmark.tasks?.[split] ?? [], `tasks.${split}`).slice(0, given.limit);
    const tasks = listed.filter((task) => !seen.has(keyOf(task)));
    for (const task of tasks) seen.add(keyOf(task));
    if (tasks.length > 0) lists.set(split, rowsOf(tasks, benchmark, forEvolvable));
  }
  if (!lists.has('train')) throw new InputError(`it has no "${given.splits?.train ?? 'train'}" tasks`);

  const columns = columnsOf([...lists.values()].flat());
  const blanks = Object.fromEntries(columns.meta.map((key) => [key, null]));
  const tables: Partial<Record<Split, Table>> = {};
  for (const [split, rows] of lists) {
    const filled = numberedRows(rows.map((row) => ({ ...blanks, ...row })));
    const table = (tables[split] = tableOfObjects(`the benchmark's ${split} split`, filled));
    if (given.limit === undefined && benchmark.tasks?.[split]?.length === DEFAULT_LIMIT)
      table.warnings.push(`Only the first ${DEFAULT_LIMIT} ${split} tasks are used. "limit" raises that.`);
  }
  return { tables, columns };
}
