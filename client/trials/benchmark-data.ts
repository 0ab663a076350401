// A benchmark's splits as a config's `data`.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors';
import type { Split } from '../../core/tasks/task';
import type { RatchetConfig } from '../../methods/registry';
import { columnsOf, rowsOf, tasksOf, type TaskRow } from './task-rows';
import type { BenchmarkAdapter, Task } from './types';

export interface BenchmarkSelection {
  /** The benchmark's own name for each split, such as `{validation: 'holdout'}`; null for one not to ask for. */
  splits?: { train?: string; validation?: string | null; test?: string | null };
  /** The most tasks of each split. Default: 1,000. */
  limit?: number;
}

const DEFAULT_LIMIT = 1000;
/** Some adapters return the same tasks for several splits. Such a task counts in the first of these. */
const PRECEDENCE: Split[] = ['train', 'test', 'validation'];

/** Only files can carry their own splits, so they are written to `scratch`. */
export async function benchmarkData(
  benchmark: BenchmarkAdapter,
  { splits = {}, limit }: BenchmarkSelection,
  forEvolvable: boolean,
  scratch: string,
  say: (notice: string) => void,
): Promise<RatchetConfig['data']> {
  const keyOf = ({ id, input }: Task): string => JSON.stringify([id, input]);
  const seen = new Set<string>();
  const lists = new Map<Split, TaskRow[]>();
  for (const split of PRECEDENCE) {
    const name = splits[split] === undefined ? split : splits[split];
    const given = name === null ? [] : await tasksOf(benchmark, name, limit ?? DEFAULT_LIMIT);
    if (limit === undefined && given.length === DEFAULT_LIMIT)
      say(`Only the first ${DEFAULT_LIMIT} ${split} tasks are used. "limit" raises that.`);
    const tasks = given.filter((task) => !seen.has(keyOf(task)));
    for (const task of tasks) seen.add(keyOf(task));
    if (tasks.length > 0) lists.set(split, rowsOf(tasks, benchmark, forEvolvable));
  }
  if (!lists.has('train')) throw new InputError(`the benchmark has no "${splits.train ?? 'train'}" tasks`);

  const columns = columnsOf([...lists.values()].flat());
  const blanks = Object.fromEntries(columns.meta.map((key) => [key, null]));
  const files: Partial<Record<Split, string>> = {};
  for (const [split, rows] of lists) {
    const path = (files[split] = join(scratch, `${split}.jsonl`));
    await writeFile(
      path,
      rows.map((row) => `${JSON.stringify({ ...blanks, ...row })}\n`),
    );
  }
  return { ...columns, ...(lists.size === 1 ? { path: files.train } : files) };
}
