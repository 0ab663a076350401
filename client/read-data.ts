import { resolve } from 'node:path';
import { own } from '../core/collections';
import { asText, isRecord, type Json } from '../core/json';
import { publicTask, type Task } from '../core/tasks/task';
import { sharedSystemOf } from '../infra/data/chat-rows';
import { chooseColumns, type ColumnRequest } from '../infra/data/columns';
import { numberedRows, tableOfObjects } from '../infra/data/json-rows';
import { readTable, rememberingReader, type TableReader } from '../infra/data/read-table';
import { tasksOf } from '../infra/data/read-tasks';
import { columnKey } from '../infra/data/table';
import { scorerFor } from './planning/data-defaults';

/** A data file's tasks, exactly as a run reads them. */
export async function readTasks(
  path: string,
  columns: Partial<ColumnRequest> = {},
): Promise<{ tasks: Task[]; warnings: string[] }> {
  const request = { ...columns, meta: columns.meta ?? [] };
  const table = await readTable(resolve(path), request);
  const chosen = chooseColumns(table, request);
  const tasks = tasksOf(table, chosen, { scoresCalls: scorerFor(table, chosen) === 'tool-call' });
  return { tasks: tasks.map(publicTask), warnings: table.warnings };
}

/** What a run with no config goes by. The reader that comes with it spares the run a second reading. */
export async function guessScorer(
  path: string,
  { input, expected }: Partial<ColumnRequest>,
): Promise<{
  scorer: 'exact' | 'number' | 'tool-call' | 'assertions';
  hasLoggedPrompt: boolean;
  readTable: TableReader;
}> {
  const request = { input, expected, meta: [] };
  const reader = rememberingReader();
  const table = await reader(resolve(path), request);
  const columns = chooseColumns(table, request);
  const { expected: key, chat } = columns;
  const isNumeric =
    key !== undefined &&
    table.rows.every(({ cells }) => /^-?[\d,]*\.?\d+$|####\s*-?[\d,.]+$/.test(asText(own(cells, key))));
  return {
    scorer: scorerFor(table, columns) ?? (isNumeric ? 'number' : 'exact'),
    hasLoggedPrompt: chat !== undefined && sharedSystemOf(table, chat) !== undefined,
    readTable: reader,
  };
}

/** The names, as the rows have them, of the fields that hold the expected value and the conversation. */
export function columnsInRows(data: { rows: Json; input?: string | string[]; expected?: string }): {
  expected: string[];
  chat: string[];
} {
  const rows: unknown[] = Array.isArray(data.rows) ? data.rows : Object.values(data.rows ?? {}).flat();
  const request = {
    input: data.input === undefined ? undefined : [data.input].flat(),
    expected: data.expected,
    meta: [],
  };
  const { expected, chat } = chooseColumns(tableOfObjects('data', numberedRows(rows)), request);
  const names = [...new Set(rows.flatMap((row) => Object.keys(isRecord(row) ? row : {})))];
  const namesOf = (key: string | undefined): string[] => names.filter((name) => columnKey(name) === key);
  return { expected: namesOf(expected), chat: namesOf(chat) };
}
