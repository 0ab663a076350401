import { unzipSync } from 'fflate';
import { InputError, messageOf } from '../../core/errors';
import { tableOfLines } from './delimited';
import { columnKey, dateText, joinSplits, MOST_FILE_BYTES, splitNamed, type Table } from './table';

const TOTAL = /^(grand )?totals?:?$/i;

/** The sheets that are named after splits, or else the one sheet that has tasks. */
export async function parseWorkbook(
  bytes: Buffer,
  source: string,
  isKnown: (column: string) => boolean,
): Promise<Table> {
  const sheets = (await sheetsOf(bytes, source)).filter(({ lines }) => lines.length > 0);
  const tableOf = ({ name, lines }: (typeof sheets)[number]): Table => {
    const where = sheets.length > 1 ? `${source}, sheet "${name}"` : source;
    const last = lines.at(-1);
    const hasTotal = TOTAL.test(last?.cells.find(Boolean) ?? '');
    const table = tableOfLines(hasTotal ? lines.slice(0, -1) : lines, where, isKnown, { unit: 'row' });
    const warnings = hasTotal ? [`${where}, row ${last?.number ?? 0} is a total, and was left out.`] : [];
    return { ...table, warnings };
  };
  const hasTasks = ({ lines }: (typeof sheets)[number]): boolean =>
    lines.slice(0, 20).some(({ cells }) => cells.map(columnKey).some(isKnown));
  const splits = sheets.filter(({ name }) => splitNamed(name));
  if (splits.length > 1)
    return joinSplits(
      source,
      splits.map((sheet) => [sheet.name, tableOf(sheet)]),
    );
  const [only, other] = sheets.some(hasTasks) ? sheets.filter(hasTasks) : sheets;
  if (only === undefined) throw new InputError(`${source} is empty`);
  if (other === undefined) return tableOf(only);
  throw new InputError(
    `${source} has tasks on several sheets ("${only.name}" and "${other.name}"). Keep one, or name them train, validation and test.`,
  );
}

async function sheetsOf(bytes: Buffer, source: string) {
  try {
    let unpacked = 0;
    unzipSync(bytes, { filter: ({ originalSize }) => (unpacked += originalSize) < 0 });
    if (unpacked > 2 * MOST_FILE_BYTES) throw new Error('it is over the limit of 512 MB once it is unpacked');
    const { default: readWorkbook } = await import('read-excel-file/universal');
    const sheets = await readWorkbook(Uint8Array.from(bytes).buffer);
    return sheets.map(({ sheet: name, data }) => ({
      name,
      lines: data
        .map((row, index) => ({ number: index + 1, cells: row.map(textOf) }))
        .filter(({ cells }) => cells.some(Boolean)),
    }));
  } catch (error) {
    throw new InputError(`${source} can't be read as an Excel workbook (.xlsx): ${messageOf(error)}`);
  }
}

/** A spreadsheet shows 15 digits, and stores 0.3 as 0.30000000000000004 if a formula made it. */
function textOf(cell: unknown): string {
  // A time of day alone is stored as one on a spreadsheet's first day.
  if (cell instanceof Date) return dateText(cell).replace(/^1899-12-3[01]T/, '');
  if (typeof cell === 'number') return String(Number(cell.toPrecision(15)));
  return typeof cell === 'string' || typeof cell === 'boolean'
    ? String(cell).replace(/\r\n?/g, '\n').trim()
    : '';
}
