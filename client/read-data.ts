import { resolve } from 'node:path';
import { own } from '../core/collections';
import { asText } from '../core/json';
import { publicTask, type Task } from '../core/tasks/task';
import { chooseColumns, type ColumnRequest } from '../infra/data/columns';
import { readTable, rememberingReader, tasksOf, type TableReader } from '../infra/data/read-tasks';

/** A data file's tasks, exactly as a run reads them. */
export async function readTasks(
  path: string,
  columns: Partial<ColumnRequest> = {},
): Promise<{ tasks: Task[]; warnings: string[] }> {
  const request = { ...columns, meta: columns.meta ?? [] };
  const table = await readTable(resolve(path), request);
  return { tasks: tasksOf(table, chooseColumns(table, request)).map(publicTask), warnings: table.warnings };
}

/** `number` if every expected value is one. The reader that comes with it spares the run a second reading. */
export async function guessScorer(
  path: string,
  { input, expected }: Partial<ColumnRequest>,
): Promise<{ scorer: 'exact' | 'number'; readTable: TableReader }> {
  const request = { input, expected, meta: [] };
  const reader = rememberingReader();
  const table = await reader(resolve(path), request);
  const key = chooseColumns(table, request).expected;
  const isNumeric =
    key !== undefined &&
    table.rows.every(({ cells }) => /^-?[\d,]*\.?\d+$|####\s*-?[\d,.]+$/.test(asText(own(cells, key))));
  return { scorer: isNumeric ? 'number' : 'exact', readTable: reader };
}
