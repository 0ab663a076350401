import { attempt } from 'es-toolkit/util';
import { isLosslessNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { InputError } from '../../core/errors';
import { isRecord, parseJson, type Json } from '../../core/json';
import { messagesIn } from '../../core/tasks/conversation';
import { columnKey, joinSplits, MOST_ROWS, tooManyRows, type Row, type Table } from './table';

export function tableOfObjects(source: string, items: readonly { place: string; value: unknown }[]): Table {
  if (items.length > MOST_ROWS) throw new InputError(tooManyRows(source));
  const keys = new Map<string, string>();
  const rows = items.map(({ place, value }): Row => {
    if (!isRecord(value) || isLosslessNumber(value))
      throw new InputError(
        `${source}, ${place}: a row must be an object, such as {"input": "…", "expected": "…"}`,
      );
    let written: Row['written'];
    const cells = Object.entries(value).map(([name, cell]) => {
      const key = keys.get(name) ?? columnKey(name);
      keys.set(name, key);
      const text = typeof cell === 'object' ? (stringify(cell) ?? '') : undefined;
      if (text === undefined) return [key, cell as Json] as const;
      const read = JSON.parse(text) as Json;
      if (JSON.stringify(read) !== text) (written ??= {})[key] = text;
      return [key, read] as const;
    });
    if (new Set(cells.map(([key]) => key)).size < cells.length) {
      throw new InputError(`${source}, ${place}: two fields differ only in case or spacing`);
    }
    return { place, cells: Object.fromEntries(cells), written };
  });
  return { source, columns: [...new Set(keys.values())], rows, warnings: [] };
}

/** A number that wouldn't be written back the same keeps its digits. */
export function parseExactly(text: string): [error: Error | null, value: unknown] {
  const parseNumber = (digits: string): unknown =>
    String(Number(digits)) === digits ? Number(digits) : new LosslessNumber(digits);
  return attempt<unknown, Error>(() =>
    parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }),
  );
}

export function numberedRows(values: readonly unknown[]): { place: string; value: unknown }[] {
  return values.map((value, index) => ({ place: `row ${index + 1}`, value }));
}

/** A list of rows, one row, or an object that holds a list of rows or a list for each split. */
export function tableOfValue(whole: unknown, source: string): Table {
  const isRow = (row: unknown): boolean => isRecord(row) && !isLosslessNumber(row);
  if (!isRecord(whole)) return tableOfObjects(source, numberedRows(Array.isArray(whole) ? whole : [whole]));
  // A file of one conversation has lists too.
  const isConversation = Object.values(whole).some((value) => messagesIn(value as Json));
  const lists = Object.entries(isConversation ? {} : whole).flatMap(([name, value]) =>
    Array.isArray(value) && value.length > 0 && value.every(isRow)
      ? [[name, tableOfObjects(source, numberedRows(value))] as const]
      : [],
  );
  if (lists.length > 1) return joinSplits(source, lists);
  return lists[0]?.[1] ?? tableOfObjects(source, numberedRows([whole]));
}

/** One JSON value or JSON Lines, whatever the file's name says. */
export function parseJsonRows(text: string, source: string): Table {
  const [fault, whole] = parseExactly(text);
  if (Array.isArray(whole) || isRecord(whole)) return tableOfValue(whole, source);

  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ place: `line ${index + 1}`, line: line.trim() }))
    .filter(({ line }) => line !== '');
  if (lines.length === 0) throw new InputError(`${source} is empty`);
  if (lines.length > MOST_ROWS) throw new InputError(tooManyRows(source));
  const notJson = (place: string, { message }: Error): InputError =>
    new InputError(`${source}, ${place}: not valid JSON (${message.replaceAll('\n', '\\n')})`);
  const isJsonLines =
    /^\{.*\S/.test(lines[0]?.line ?? '') &&
    lines.slice(0, 3).some(({ line }) => parseJson(line) !== undefined);
  if (fault && !isJsonLines) {
    const before = text.slice(0, Number(/\d+$/.exec(fault.message)));
    throw notJson(`line ${before.split('\n').length}`, fault);
  }
  const rows = lines.map(({ place, line }) => {
    const [error, value] = parseExactly(line);
    if (error) throw notJson(place, error);
    return { place, value };
  });
  return tableOfObjects(source, rows);
}
