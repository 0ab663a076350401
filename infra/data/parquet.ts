import { isUtf8 } from 'node:buffer';
import { LosslessNumber } from 'lossless-json';
import { z } from 'zod';
import { mapValues, own } from '../../core/collections';
import { InputError, messageOf } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { dataUrlOf } from './images';
import { numberedRows, tableOfObjects } from './json-rows';
import { dateText, MOST_ROWS, tooManyRows, type Table } from './table';

/** Hugging Face keeps the names of a column's classes here, and only their numbers in the rows. */
const featuresSchema = z.object({
  info: z.object({
    features: z.record(z.string(), z.object({ names: z.array(z.string()) }).or(z.unknown())),
  }),
});

export async function parseParquet(bytes: Buffer, source: string): Promise<Table> {
  const [{ parquetMetadata, parquetReadObjects }, { compressors }] = await Promise.all([
    import('hyparquet'),
    import('hyparquet-compressors'),
  ]);
  const file = Uint8Array.from(bytes).buffer;
  try {
    const metadata = parquetMetadata(file);
    if (metadata.num_rows > MOST_ROWS) throw new InputError(tooManyRows(source));
    const described = metadata.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value;
    const features = featuresSchema.safeParse(parseJson(described ?? '')).data?.info.features ?? {};
    const rows = await parquetReadObjects({ file, metadata, compressors, utf8: false });
    const named = (value: unknown, column: string): unknown => {
      const feature = own(features, column);
      const isClass = isRecord(feature) && Array.isArray(feature.names) && value !== null;
      return isClass ? ((feature.names as string[])[Number(value)] ?? null) : plain(value);
    };
    return tableOfObjects(source, numberedRows(rows.map((row) => mapValues<unknown, unknown>(row, named))));
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`${source} can't be read as Parquet: ${messageOf(error)}`);
  }
}

function plain(value: unknown): unknown {
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : new LosslessNumber(String(value));
  if (typeof value === 'number') return Number.isFinite(value) ? shortest(value) : null;
  if (value instanceof Date) return dateText(value);
  if (value instanceof Uint8Array) {
    const bytes = Buffer.from(value);
    return isUtf8(bytes) ? bytes.toString() : dataUrlOf(bytes);
  }
  if (Array.isArray(value)) return value.map(plain);
  return isRecord(value) ? mapValues(value, plain) : (value ?? null);
}

/** A 32-bit 0.1 arrives as 0.10000000149011612. */
function shortest(value: number): number {
  const short = Number(value.toPrecision(7));
  return !Number.isInteger(value) && Math.fround(short) === value ? short : value;
}
