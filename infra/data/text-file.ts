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

const GUESSED = 'windows-1252';
/** Accented Latin letters and curly quotes as UTF-8 writes them, which Windows-1252 text hardly ever spells. */
const SPELT_IN_UTF8 = /^\xef\xbb\xbf|\xc3[\xa0-\xbf]|\xe2\x80[\x93-\x9d]/;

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

/** UTF-16 shows by its mark, or by the zeros in its Latin letters. The decoder finds the byte order. */
export function encodingOf(bytes: Buffer): string {
  const start = bytes.toString('latin1', 0, 200);
  if (/^(\xff\xfe\0\0|\0\0\xfe\xff)/.test(start)) return 'utf32';
  if (/^(\xff\xfe|\xfe\xff)|([^\0]\0){3}/.test(start)) return 'utf16';
  return isUtf8(bytes) ? 'utf8' : GUESSED;
}

export async function readTextFile(path: string, mostBytes: number): Promise<TextFile> {
  return decodeText(await readBytes(path, mostBytes), path);
}

export function decodeText(bytes: Buffer, path: string): TextFile {
  const format = BINARY_FORMATS.find(([hex]) => bytes.toString('hex', 0, 8).startsWith(hex))?.[1];
  if (format) throw new InputError(`${path} is ${format}, not text. Save it as CSV or JSON Lines.`);

  const encoding = encodingOf(bytes);
  const guessed = encoding === GUESSED;
  if (guessed && SPELT_IN_UTF8.test(bytes.toString('latin1')))
    throw new InputError(`${path} mixes UTF-8 with another encoding. Save all of it as UTF-8.`);
  // Some tools leave a DOS end-of-file mark or padding behind the text.
  // eslint-disable-next-line no-control-regex
  const text = decode(bytes, encoding).replace(/^\ufeff+|[\0\x1a]+\s*$/g, '');
  if (text.includes('\0'))
    throw new InputError(`${path} is not a text file. If it holds text, save it as UTF-8.`);
  return {
    text,
    warning: guessed
      ? `${path} is not UTF-8, so it was read as Windows-1252. If that is wrong, save it as UTF-8.`
      : undefined,
  };
}
