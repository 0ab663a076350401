// What a model is shown of a data folder.
import { extname } from 'node:path';
import { parse } from 'csv-parse/sync';
import { decode } from 'iconv-lite';
import { byText, groupBy } from '../../core/collections';
import { asText, isRecord, parseJson } from '../../core/json';
import { clipped, counted } from '../../core/text';
import type { FileTree } from '../sandbox/file-tree';
import { detectDelimiter } from './delimited';
import { encodingOf } from './text-file';

const MOST_CHARS = 6000;
const FILES_PER_FOLDER = 8;
const SAMPLE_BYTES = 2 * 1024 * 1024;
const SHORT_TEXT_LINES = 30;

export function previewOf(files: FileTree): string {
  const listing: string[] = [];
  const shown: [string, Buffer][] = [];
  const sorted = [...files].sort(([a], [b]) => byText(a, b));
  for (const [folder, inside] of groupBy(sorted, ([path]) => path.replace(/[^/]*$/, ''))) {
    for (const [path, { content }] of inside.slice(0, FILES_PER_FOLDER)) {
      listing.push(`input/${path} (${counted(content.length, 'byte')})`);
      shown.push([path, content]);
    }
    if (inside.length > FILES_PER_FOLDER)
      listing.push(`input/${folder} has ${counted(inside.length - FILES_PER_FOLDER, 'more file')}`);
  }
  const details = shown
    .slice(0, 50)
    .map(([path, content]) => describeFile(path, content))
    .filter((lines) => lines.length > 0);
  const whole = (parts: string[]): string =>
    [clipped(listing.join('\n'), MOST_CHARS / 3), ...parts].join('\n\n');
  const full = whole(details.map((lines) => lines.join('\n')));
  return full.length <= MOST_CHARS ? full : clipped(whole(details.map(([first = '']) => first)), MOST_CHARS);
}

/** The first line says what matters most. */
function describeFile(path: string, content: Buffer): string[] {
  const isWhole = content.length <= SAMPLE_BYTES;
  const sample = isWhole ? content : content.subarray(0, content.lastIndexOf('\n', SAMPLE_BYTES) + 1);
  const encoding = encodingOf(sample);
  const text = decode(sample, encoding);
  const extension = extname(path).toLowerCase();
  if (['.csv', '.tsv'].includes(extension)) return describeTable(path, text.replace(/\r\n?/g, '\n'), isWhole);
  const json = /^\.json|^\.ndjson$/.test(extension)
    ? (parseJson(text) ?? parseJson(text.split('\n')[0] ?? ''))
    : undefined;
  if (json !== undefined) return [`input/${path} holds ${clipped(shapeOf(json, 4), 1000)}`];
  if (
    !isWhole ||
    !encoding.startsWith('utf') ||
    text.includes('\0') ||
    text.split('\n').length > SHORT_TEXT_LINES
  )
    return [];
  return [`input/${path} is a short text`, clipped(text, 1500)];
}

function describeTable(path: string, text: string, isWhole: boolean): string[] {
  const delimiter = detectDelimiter(text, () => false);
  const [header = [], ...rows] = parse(text, {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    trim: delimiter !== '\t',
    skip_empty_lines: true,
    skip_records_with_error: true,
  });
  const size = `${isWhole ? '' : 'over '}${counted(rows.length, 'row')} and ${counted(header.length, 'column')}`;
  const separator = delimiter === ',' ? '' : `, separated by ${JSON.stringify(delimiter)}`;
  return [
    `input/${path} has ${size}${separator}: ${header.slice(0, 15).join(', ')}${header.length > 15 ? ', …' : ''}`,
    // The program reads the file as it is, so a title or a second header must not be tidied away.
    `It begins: ${JSON.stringify(text.split('\n', 3).map((line) => clipped(line, 200)))}`,
    ...header
      .slice(0, 200)
      .map((name, column) => `- ${name}: ${describeColumn(rows.map((row) => row[column]?.trim() ?? ''))}`),
  ];
}

function describeColumn(cells: string[]): string {
  const filled = cells.filter((cell) => !/^(|na|nan|null)$/i.test(cell));
  const missing = filled.length < cells.length ? `; ${cells.length - filled.length} missing` : '';
  const values = [...groupBy(filled, (cell) => cell)].sort(([, a], [, b]) => b.length - a.length);
  const commonest = (most: number): string =>
    values
      .slice(0, most)
      .map(
        ([value, same]) =>
          `${JSON.stringify(value.slice(0, 40))} (${Math.round((100 * same.length) / cells.length)}%)`,
      )
      .join(', ');
  if (values.length < 10) return (commonest(10) || 'empty') + missing;
  const numbers = filled.map(Number).sort((a, b) => a - b);
  if (numbers.every(Number.isFinite))
    return `numbers from ${asText(numbers[0])} to ${asText(numbers.at(-1))}${missing}`;
  return `${values.length} values, such as ${commonest(4)}${missing}`;
}

function shapeOf(value: unknown, depth: number): string {
  if (Array.isArray(value))
    return depth === 0 || value.length === 0
      ? '[]'
      : `[${shapeOf(value[0], depth - 1)}, … ${value.length} in all]`;
  if (!isRecord(value)) return value === null ? 'null' : typeof value;
  const fields = Object.entries(value).slice(0, depth === 0 ? 0 : 20);
  return `{${fields.map(([key, inner]) => `${JSON.stringify(key)}: ${shapeOf(inner, depth - 1)}`).join(', ')}}`;
}
