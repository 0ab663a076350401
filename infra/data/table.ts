import { sortBy } from 'es-toolkit/array';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import type { Json } from '../../core/json';
import { SPLITS, type Split } from '../../core/tasks/task';
import { folded } from '../../core/text';

export const MOST_ROWS = 500_000;
export const MOST_FILE_BYTES = 256 * 1024 * 1024;
export const MOST_CELL_CHARS = 1_000_000;

export interface Row {
  /** Where a person finds it: "line 12" or "row 3". */
  place: string;
  /** By column key. */
  cells: Record<string, Json>;
  /** Cells whose JSON has a number that reading would alter, as they were written. */
  written?: Record<string, string>;
  /** Set where the file itself has splits. */
  split?: Split;
}

export interface Table {
  /** The file, or whatever else the rows came from. */
  source: string;
  columns: string[];
  rows: Row[];
  warnings: string[];
  /** Set where the format says which columns these are. */
  defaults?: { input: string[]; expected: string };
}

/** Headers match whatever their case and spacing. */
export function columnKey(name: string): string {
  return folded(name.replace(/[\u200b\ufeff]/g, '')).replace(/[ -]/g, '_');
}

export function tooManyRows(source: string): string {
  return `${source} has more than ${MOST_ROWS.toLocaleString('en-US')} rows, which is the limit. Use a sample of it.`;
}

const SPLIT_NAMES: Record<string, Split> = {
  train: 'train',
  training: 'train',
  validation: 'validation',
  valid: 'validation',
  val: 'validation',
  dev: 'validation',
  test: 'test',
};

export function splitNamed(name: string): Split | undefined {
  return own(SPLIT_NAMES, columnKey(name));
}

/** One table of the lists or sheets in a file, which are named after splits. */
export function joinSplits(source: string, parts: readonly (readonly [name: string, table: Table])[]): Table {
  const stray = parts.find(([name]) => !splitNamed(name));
  if (stray)
    throw new InputError(
      `${source} holds several lists of rows (${parts.map(([name]) => `"${name}"`).join(' and ')}). ` +
        'Name them train, validation and test, or save each as a file of its own.',
    );
  return {
    source,
    columns: [...new Set(parts.flatMap(([, { columns }]) => columns))],
    rows: sortBy(parts, [([name]) => SPLITS.findIndex((split) => split === splitNamed(name))]).flatMap(
      ([name, { rows }]) =>
        rows.map((row) => ({ ...row, place: `${name}, ${row.place}`, split: splitNamed(name) })),
    ),
    warnings: parts.flatMap(([, { warnings }]) => warnings),
  };
}

/** A date alone, unless it has a time of day. */
export function dateText(date: Date): string {
  return date.toISOString().replace(/T00:00:00\.000Z$|\.000Z$|Z$/, '');
}
