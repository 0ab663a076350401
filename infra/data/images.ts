// Images in tasks. Each is stored once as a blob, and a task holds only its hash.
import { asText, isRecord, type Json } from '../../core/json';
import { InputError } from '../../core/errors';
import type { Archive } from '../store/archive';

export const MOST_IMAGE_BYTES = 20 * 1024 * 1024;
const STORED = 'blob:';
/** The formats that every provider takes, by how a file begins. */
const FORMATS: [RegExp, string][] = [
  [/^89504e47/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^47494638/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

function typeOf(bytes: Buffer): string | undefined {
  return FORMATS.find(([start]) => start.test(bytes.toString('hex', 0, 12)))?.[1];
}

export function dataUrlOf(bytes: Buffer): string {
  return `data:${typeOf(bytes) ?? 'application/octet-stream'};base64,${bytes.toString('base64')}`;
}

/** A cell's images, as paths and URLs. Hugging Face writes one as `{bytes, path}` or `{src}`. */
export function imagesIn(cell: Json | undefined): string[] {
  if (Array.isArray(cell)) return cell.flatMap(imagesIn);
  const text = asText(isRecord(cell) ? (cell.bytes ?? cell.src ?? cell.url ?? cell.path) : cell).trim();
  return text === '' ? [] : [text];
}

export function looksLikeImage(text: string): boolean {
  return /^(data:image\/|https?:\/\/)|\.(png|jpe?g|gif|webp|bmp|tiff?|heic|svg)$/i.test(text);
}

export async function storeImage(archive: Archive, bytes: Buffer, name: string): Promise<string> {
  if (typeOf(bytes) === undefined) throw new InputError(`${name} is not a PNG, JPEG, GIF or WebP image`);
  if (bytes.length > MOST_IMAGE_BYTES) throw new InputError(`${name} is larger than the limit of 20 MB`);
  return STORED + (await archive.putBlob(bytes));
}

export async function loadImage(archive: Archive, url: string): Promise<string> {
  return url.startsWith(STORED) ? dataUrlOf(await archive.blob(url.slice(STORED.length))) : url;
}
