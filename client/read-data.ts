import { resolve } from 'node:path';
import { publicTask, type Task } from '../core/tasks/task';
import { chooseColumns, type ColumnRequest } from '../infra/data/columns';
import { readTable, tasksOf } from '../infra/data/read-tasks';

/** A data file's tasks, exactly as a run reads them. */
export async function readTasks(
  path: string,
  columns: Partial<ColumnRequest> = {},
): Promise<{ tasks: Task[]; warnings: string[] }> {
  const request = { ...columns, meta: columns.meta ?? [] };
  const table = await readTable(resolve(path), request);
  return { tasks: tasksOf(table, chooseColumns(table, request)).map(publicTask), warnings: table.warnings };
}
