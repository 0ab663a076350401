import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { DataConfig } from '../../core/config/schema';
import { InputError, messageOf, OperationError, OutageError } from '../../core/errors';
import { parseJson } from '../../core/json';
import { readSecret } from '../host/secrets';
import { candidateFault, transportFailure } from '../http/failures';
import { hashBytes } from '../store/hashing';
import { numberedRows, tableOfObjects } from './json-rows';
import { MOST_ROWS, type Table } from './table';

const ROWS_PER_PAGE = 100;
const ATTEMPTS = 6;

const pageSchema = z.object({
  features: z.array(z.object({ name: z.string(), type: z.unknown() })).default([]),
  rows: z.array(
    z.object({ row: z.record(z.string(), z.unknown()), truncated_cells: z.array(z.string()).default([]) }),
  ),
  num_rows_total: z.number(),
});
const classLabelSchema = z.object({ _type: z.literal('ClassLabel'), names: z.array(z.string()) });

type Page = z.output<typeof pageSchema>;

/** Reads a split through the dataset viewer's rows API. Pages are kept, so a run sees the same rows again. */
export async function fetchHuggingFace(
  { dataset, config, split, limit }: NonNullable<DataConfig['huggingface']>,
  cacheFolder: string,
): Promise<Table> {
  const source = `Hugging Face dataset ${dataset} (${split})`;
  const base = process.env.HF_DATASETS_SERVER_URL ?? 'https://datasets-server.huggingface.co';
  const rows: unknown[] = [];
  for (let wanted = limit ?? Infinity; rows.length < wanted;) {
    const query = new URLSearchParams({
      dataset,
      config,
      split,
      offset: String(rows.length),
      length: String(ROWS_PER_PAGE),
    });
    const page = await cachedPage(`${base.replace(/\/$/, '')}/rows?${query.toString()}`, source, cacheFolder);
    wanted = Math.min(wanted, page.num_rows_total);
    if (wanted > MOST_ROWS)
      throw new InputError(
        `${source} has ${wanted} rows; the limit is ${MOST_ROWS}. Set data.huggingface.limit.`,
      );
    if (page.rows.length === 0) break;
    for (const { row, truncated_cells: cut } of page.rows.slice(0, wanted - rows.length)) {
      if (cut.length > 0)
        throw new InputError(
          `${source}, row ${rows.length + 1}: the server cut "${cut.join()}" short. Download the data as a file.`,
        );
      rows.push(withLabelNames(row, page));
    }
  }
  return tableOfObjects(source, numberedRows(rows));
}

/** Class labels arrive as numbers, and an agent can only be expected to answer with their names. */
function withLabelNames(row: Record<string, unknown>, { features }: Page): Record<string, unknown> {
  const named = features.flatMap(({ name, type }) => {
    const labels = classLabelSchema.safeParse(type).data?.names;
    const value = row[name];
    return labels && typeof value === 'number' ? [[name, labels[value] ?? null] as const] : [];
  });
  return { ...row, ...Object.fromEntries(named) };
}

async function cachedPage(url: string, source: string, folder: string): Promise<Page> {
  const path = join(folder, `${hashBytes(url)}.json`);
  const cached = pageSchema.safeParse(parseJson(await readFile(path, 'utf8').catch(() => ''))).data;
  if (cached) return cached;

  const text = await download(url, source);
  const page = pageSchema.safeParse(parseJson(text)).data;
  if (page === undefined) throw new OperationError(`${source}: the server's reply is not a page of rows`);
  await mkdir(folder, { recursive: true });
  await writeFile(`${path}.${process.pid}`, text);
  await rename(`${path}.${process.pid}`, path);
  return page;
}

async function download(url: string, source: string): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await downloadOnce(url, source);
    } catch (error) {
      if (!(error instanceof OutageError))
        throw new InputError(`${messageOf(error)}. A private or gated dataset needs HF_TOKEN.`);
      if (attempt === ATTEMPTS) throw new OperationError(error.message);
      await sleep(Math.min(60_000, error.retryAfterMs ?? 200 * 2 ** attempt));
    }
  }
}

async function downloadOnce(url: string, source: string): Promise<string> {
  const token = readSecret('HF_TOKEN');
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const reply = await fetch(url, { headers, signal: AbortSignal.timeout(60_000) })
    .then(async (response) => ({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    }))
    .catch((error: unknown) => Promise.reject(transportFailure(source, error)));
  if (reply.status !== 200) throw new InputError(candidateFault(source, reply));
  return reply.body;
}
