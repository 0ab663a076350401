import { CsvError, parse, type Options } from 'csv-parse/sync';
import { maxBy } from 'es-toolkit/array';
import { groupBy } from '../../core/collections';
import { InputError } from '../../core/errors';
import { columnKey, MOST_ROWS, tooManyRows, type Table } from './table';

interface Line {
  number: number;
  cells: string[];
}

const DELIMITERS = [',', '\t', ';', '|'];
const SAMPLE_LINES = 60;

/** Reads CSV and its dialects. `isKnown` names the columns whose presence marks the header. */
export function parseDelimited(content: string, source: string, isKnown: (column: string) => boolean): Table {
  const declared = /^"?sep=(.)"?[^\S\r\n]*[\r\n]/i.exec(content);
  const text = content.replace(/\r\n?/g, '\n').replace(/^"?sep=.*/i, (line) => (declared ? '' : line));
  const delimiter = declared?.[1] ?? detectDelimiter(text, isKnown);
  const advice = ` Put quotes around a cell that contains ${JSON.stringify(delimiter)}.`;
  return tableOfLines(readLines(text, delimiter, source), source, isKnown, { unit: 'line', advice });
}

/** Finds the header. With `advice`, a line that is wider than that is an error; in a spreadsheet it has a note beside it. */
export function tableOfLines(
  lines: readonly Line[],
  source: string,
  isKnown: (column: string) => boolean,
  { unit, advice }: { unit: string; advice?: string },
): Table {
  const header = lines[headerIndex(lines.slice(0, SAMPLE_LINES), isKnown)];
  if (header === undefined) throw new InputError(`${source} is empty`);
  const keys = header.cells.map(columnKey);
  const columns = keys.filter((key) => key !== '');
  const repeated = columns.find((key, index) => columns.indexOf(key) !== index);
  if (repeated !== undefined)
    throw new InputError(`${source}, ${unit} ${header.number}: two columns are named "${repeated}"`);

  const rows = lines
    .slice(lines.indexOf(header) + 1)
    // Files that were joined end to end repeat their header.
    .filter(
      ({ cells }) => keys.length < 2 || !keys.every((key, index) => columnKey(cells[index] ?? '') === key),
    )
    .map(({ number, cells }) => {
      if (advice !== undefined && filled(cells) > filled(keys)) {
        throw new InputError(
          `${source}, ${unit} ${number}: it has ${filled(cells)} cells, but the header has ${filled(keys)}.${advice}`,
        );
      }
      const named = keys.flatMap((key, index) => (key === '' ? [] : [[key, cells[index] ?? ''] as const]));
      return { place: `${unit} ${number}`, cells: Object.fromEntries(named) };
    });
  return { source, columns, rows, warnings: [] };
}

/** The width of a line, without the empty cells that spreadsheets pad it with. */
function filled(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell !== '') + 1;
}

function records(text: string, options: Options): Line[] {
  const lines: Line[] = [];
  parse(text, {
    relax_column_count: true,
    skip_empty_lines: true,
    record_delimiter: '\n',
    ltrim: options.delimiter !== '\t',
    rtrim: options.delimiter !== '\t',
    ...options,
    on_record(record: string[], { lines: last }) {
      const cells = record.map((cell) => cell.trim());
      const breaks = record.some((cell) => cell.includes('\n')) ? record.join('').split('\n').length - 1 : 0;
      if (filled(cells) > 0) lines.push({ number: last - breaks, cells });
      return null;
    },
  });
  return lines;
}

function readLines(text: string, delimiter: string, source: string): Line[] {
  // Counting is much quicker than parsing, and without quotes each line is a row.
  if (
    !text.includes('"') &&
    text.split(/\n+/, MOST_ROWS + SAMPLE_LINES + 1).length > MOST_ROWS + SAMPLE_LINES
  ) {
    throw new InputError(tooManyRows(source));
  }
  let failure: CsvError | undefined;
  for (const quoting of [{}, delimiter === '\t' ? { quote: false } : { relax_quotes: true }]) {
    try {
      return records(text, { delimiter, ...quoting });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      failure = error;
      // A quote inside a plain cell, as in 5" disk, is only a character, and many TSV files know no quoting.
      if (error.code !== 'INVALID_OPENING_QUOTE' && delimiter !== '\t') break;
    }
  }
  const rowStart = Buffer.from(text)
    .subarray(0, Number(failure?.bytes ?? 0))
    .toString()
    .split('\n').length;
  throw new InputError(
    `${source}, line ${rowStart}: a quoted cell is not closed properly. A quote inside one must be doubled ("").`,
  );
}

function usualWidth(lines: readonly Line[]): { width: number; share: number } {
  const groups = groupBy(lines, ({ cells }) => String(cells.length));
  const usual = maxBy([...groups.values()], ({ length }) => length) ?? [];
  return { width: usual[0]?.cells.length ?? 0, share: usual.length / Math.max(1, lines.length) };
}

function knownIn({ cells }: Line, isKnown: (column: string) => boolean): number {
  return new Set(cells.map(columnKey).filter(isKnown)).size;
}

// The parser's own `delimiter_auto` counts characters, and so cuts prose at its commas or letters.
/** The delimiter that shows a known header; failing that, the one that cuts the lines most evenly. */
export function detectDelimiter(text: string, isKnown: (column: string) => boolean): string {
  const scores = DELIMITERS.map((delimiter) => {
    const options = { delimiter, relax_quotes: true, skip_records_with_error: true, to_line: SAMPLE_LINES };
    const lines = records(text.slice(0, 2 * 1024 * 1024), options);
    const { width, share } = usualWidth(lines);
    const header = lines[headerIndex(lines, isKnown)];
    const known = header ? knownIn(header, isKnown) : 0;
    return {
      delimiter,
      score: (known > 0 && filled(header?.cells ?? []) > 1 ? 2 : 0) + (width > 1 ? share : 0),
    };
  });
  return scores.reduce((best, next) => (next.score > best.score ? next : best)).delimiter;
}

/** Titles and notes may stand above the header. They are narrower than the table, or name no known column. */
function headerIndex(lines: readonly Line[], isKnown: (column: string) => boolean): number {
  const { width } = usualWidth(
    lines.map((line) => ({ ...line, cells: line.cells.filter((cell) => cell !== '') })),
  );
  const firstWide = lines.findIndex(({ cells }) => cells.filter((cell) => cell !== '').length >= width);
  const candidates = lines.slice(0, Math.max(0, firstWide) + 6);
  const most = Math.max(0, ...candidates.map((line) => knownIn(line, isKnown)));
  // One known word further down is more likely a row's value than a header.
  const named = candidates.findIndex((line) => knownIn(line, isKnown) === most);
  return most > 1 || (most === 1 && named < firstWide && filled(lines[named]?.cells ?? []) > 1)
    ? named
    : Math.max(0, firstWide);
}
