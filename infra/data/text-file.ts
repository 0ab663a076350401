import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { decode } from 'iconv-lite';
import { codeOf, InputError, messageOf } from '../../core/errors';
import { aboutToRead } from '../host/file-access';

export interface TextFile {
  text: string;
  /** Set when the encoding had to be guessed. */
  warning?: string;
}

const BYTE_ORDER_MARKS: [hex: string, encoding: string][] = [
  ['fffe0000', 'utf32le'],
  ['0000feff', 'utf32be'],
  ['fffe', 'utf16le'],
  ['feff', 'utf16be'],
];

const BINARY_FORMATS: [hex: string, name: string][] = [
  ['504b0304', 'a spreadsheet or zip file'],
  ['d0cf11e0', 'an old Office file'],
  ['1f8b', 'a gzip file'],
  ['50415231', 'a Parquet file'],
  ['255044462d', 'a PDF file'],
];

export async function readBytes(path: string, mostBytes: number): Promise<Buffer> {
  aboutToRead(path);
  try {
    const { size } = await stat(path);
    if (size <= mostBytes) return await readFile(path);
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: 'does not exist',
      EISDIR: 'is a folder, not a file',
      EACCES: 'may not be read',
    };
    throw new InputError(`${path} ${reasons[codeOf(error) ?? ''] ?? `can't be read: ${messageOf(error)}`}`);
  }
  throw new InputError(`${path} is larger than the limit of ${mostBytes / 1024 / 1024} MB`);
}

/** Reads text as editors and spreadsheets save it: UTF-8 or UTF-16, with or without a mark, or Windows-1252. */
export async function readTextFile(path: string, mostBytes: number): Promise<TextFile> {
  const bytes = await readBytes(path, mostBytes);
  const start = bytes.subarray(0, 8).toString('hex');
  const format = BINARY_FORMATS.find(([hex]) => start.startsWith(hex))?.[1];
  if (format) throw new InputError(`${path} is ${format}, not text. Save it as CSV or JSON Lines.`);

  const wide = BYTE_ORDER_MARKS.find(([hex]) => start.startsWith(hex))?.[1] ?? unmarkedUtf16(bytes);
  const guessed = wide === undefined && !isUtf8(bytes);
  if (guessed && mixesEncodings(bytes))
    throw new InputError(`${path} mixes UTF-8 with another encoding. Save all of it as UTF-8.`);
  const decoded = wide ? decode(bytes, wide) : guessed ? decode(bytes, 'windows-1252') : bytes.toString();
  // Some tools leave a DOS end-of-file mark or padding behind the text.
  // eslint-disable-next-line no-control-regex
  const text = decoded.replace(/^\ufeff+/, '').replace(/[\0\x1a]+\s*$/, '');
  if (text.includes('\0')) throw new InputError(`${path} is not a text file`);
  return {
    text,
    warning: guessed
      ? `${path} is not UTF-8, so it was read as Windows-1252. If that is wrong, save it as UTF-8.`
      : undefined,
  };
}

/** In UTF-16, every other byte of mostly Latin text is zero. */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  const sample = bytes.subarray(0, 2000);
  const zeros = (parity: number): number =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) <= Math.max(sample.length / 8, 4 * Math.min(even, odd))) return undefined;
  return odd > even ? 'utf16le' : 'utf16be';
}

/** Accented Latin letters and curly quotes as UTF-8 writes them, which Windows-1252 text hardly ever spells. */
function mixesEncodings(bytes: Buffer): boolean {
  return /^\xef\xbb\xbf|\xc3[\xa0-\xbf]|\xe2\x80[\x93-\x9d]/.test(bytes.toString('latin1'));
}
