// Tells a data file's format, and hands it to that format's reader.
import { extname } from 'node:path';
import { InputError } from '../../core/errors';
import { aboutToRead } from '../host/file-access';
import { knownColumns, type ColumnRequest } from './columns';
import { parseDelimited } from './delimited';
import { parseJsonRows, tableOfValue } from './json-rows';
import { isPromptfooConfig, parseYamlData, tableOfPromptfoo } from './promptfoo-config';
import { withAssertions } from './promptfoo-tests';
import { MOST_FILE_BYTES, MOST_ROWS, tooManyRows, type Table } from './table';
import { decodeText, readBytes } from './text-file';

export async function readTable(path: string, request: ColumnRequest): Promise<Table> {
  const table = await readAsItIs(path, request, true);
  if (table.rows.length > MOST_ROWS) throw new InputError(tooManyRows(path));
  return table.defaults ? table : withAssertions(table);
}

async function readAsItIs(path: string, request: ColumnRequest, mayNameOthers: boolean): Promise<Table> {
  const bytes = await readBytes(path, MOST_FILE_BYTES);
  const extension = extname(path).toLowerCase();
  const mark = bytes.toString('latin1', 0, 4);
  if (mark === 'PAR1') return (await import('./parquet.js')).parseParquet(bytes, path);
  if (mark === 'PK\x03\x04' && extension !== '.zip')
    return (await import('./workbook.js')).parseWorkbook(bytes, path, knownColumns(request));

  const { text: saved, warning } = decodeText(bytes, path);
  const text = withoutMarkdownFence(saved);
  const isYaml = ['.yaml', '.yml'].includes(extension) || /promptfooconfig[^/]*\.json$/.test(path);
  const isJson = ['.json', '.jsonl', '.ndjson'].includes(extension) || /^\s*(\{\s*"|\[\s*\{)/.test(text);
  const value = isYaml ? parseYamlData(text, path) : undefined;
  const table =
    isPromptfooConfig(value) && mayNameOthers
      ? await tableOfPromptfoo(value, path, (other) => readAsItIs(other, request, false))
      : isYaml
        ? tableOfValue(value, path)
        : isJson
          ? parseJsonRows(text, path)
          : parseDelimited(text, path, knownColumns(request));
  return warning === undefined ? table : { ...table, warnings: [warning, ...table.warnings] };
}

export type TableReader = typeof readTable;

/** For a command that needs a file more than once. */
export function rememberingReader(): TableReader {
  const tables = new Map<string, Table>();
  return async (path, request) => {
    // Whoever watches the reads must hear of this one too.
    aboutToRead(path);
    const key = JSON.stringify([path, request.input, request.expected, request.meta]);
    const table = tables.get(key) ?? (await readTable(path, request));
    // A promptfoo config names other files, which the watcher must hear of as well.
    if (!table.defaults) tables.set(key, table);
    return table;
  };
}

/** Data copied from a chat comes fenced. Its lines keep their numbers. */
function withoutMarkdownFence(text: string): string {
  const body = text.trimEnd();
  return /^\s*```\w*\r?\n/.test(body) && body.endsWith('\n```')
    ? body.slice(0, -3).replace(/```\w*/, '')
    : text;
}
