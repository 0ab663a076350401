import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { retry } from 'es-toolkit/function';
import { fetch } from 'undici';
import { z } from 'zod';
import { range } from '../../core/collections';
import type { DataConfig } from '../../core/config/schema';
import { InputError, messageOf, OperationError, OutageError } from '../../core/errors';
import { seededRandom, type Random } from '../../core/random';
import { readSecret } from '../host/secrets';
import { connectionsTo } from '../http/connections';
import { candidateFault, THROUGH_OUTAGES, transportFailure } from '../http/failures';
import { hashBytes } from '../store/hashing';
import { parseExactly, tableOfObjects } from './json-rows';
import { MOST_ROWS, type Table } from './table';

const ROWS_PER_PAGE = 100;
/** Each takes a request. A label that has a hundredth of the rows is met. */
const STRETCHES = 200;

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
  const pageAt = (offset: number, length: number): Promise<Page> => {
    const query = new URLSearchParams({
      dataset,
      config,
      split,
      offset: String(offset),
      length: String(length),
    });
    return cachedPage(`${base.replace(/\/$/, '')}/rows?${query.toString()}`, source, cacheFolder);
  };
  const total = (await pageAt(0, ROWS_PER_PAGE)).num_rows_total;
  const wanted = Math.min(limit ?? Infinity, total);
  if (wanted > MOST_ROWS)
    throw new InputError(
      `${source} has ${wanted} rows; the limit is ${MOST_ROWS}. Set data.huggingface.limit.`,
    );

  const rows: { place: string; value: unknown }[] = [];
  // Whole pages take fewer requests, unless the split is far larger than the sample.
  const readsPages = Math.ceil(total / ROWS_PER_PAGE) <= STRETCHES || wanted === total;
  let page: { offset: number; content: Page } | undefined;
  for (const { from, count } of stretchesOf(total, wanted, seededRandom(dataset, config, split))) {
    for (const index of range(count, from)) {
      const offset = readsPages ? index - (index % ROWS_PER_PAGE) : from;
      if (page?.offset !== offset)
        page = { offset, content: await pageAt(offset, readsPages ? ROWS_PER_PAGE : count) };
      const place = `row ${index + 1}`;
      const found = page.content.rows[index - offset];
      if (found === undefined) throw new OperationError(`${source}: the server left out ${place}`);
      if (found.truncated_cells.length > 0)
        throw new InputError(
          `${source}, ${place}: the server cut "${found.truncated_cells.join()}" short. Download the data as a file.`,
        );
      rows.push({ place, value: withLabelNames(found.row, page.content) });
    }
  }
  return tableOfObjects(source, rows);
}

/** Many sets are sorted by label, so a sample is runs of rows, one from a random place in each of many equal parts. */
function stretchesOf(total: number, wanted: number, random: Random): { from: number; count: number }[] {
  if (wanted === total) return [{ from: 0, count: total }];
  const parts = Math.min(wanted, Math.max(STRETCHES, Math.ceil(wanted / ROWS_PER_PAGE)));
  const before = (rows: number, part: number): number => Math.floor((part * rows) / parts);
  return range(parts).map((part) => {
    const [skipped, skippedByEnd] = [before(total - wanted, part), before(total - wanted, part + 1)];
    return {
      from: before(wanted, part) + skipped + Math.floor(random() * (skippedByEnd - skipped + 1)),
      count: before(wanted, part + 1) - before(wanted, part),
    };
  });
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
  const cached = pageSchema.safeParse(parseExactly(await readFile(path, 'utf8').catch(() => ''))[1]).data;
  if (cached) return cached;

  const text = await retry(() => download(url, source), THROUGH_OUTAGES).catch((error: unknown) => {
    throw error instanceof OutageError
      ? new OperationError(error.message)
      : new InputError(`${messageOf(error)}. A private or gated dataset needs HF_TOKEN.`);
  });
  const page = pageSchema.safeParse(parseExactly(text)[1]).data;
  if (page === undefined) throw new OperationError(`${source}: the server's reply is not a page of rows`);
  await mkdir(folder, { recursive: true });
  // One that is cut short doesn't parse, and is fetched again.
  await writeFile(path, text);
  return page;
}

async function download(url: string, source: string): Promise<string> {
  const token = readSecret('HF_TOKEN');
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const reply = await fetch(url, {
    headers,
    dispatcher: connectionsTo(url),
    signal: AbortSignal.timeout(60_000),
  })
    .then(async (response) => ({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    }))
    .catch((error: unknown) => Promise.reject(transportFailure(source, error)));
  if (reply.status !== 200) throw new InputError(candidateFault(source, reply));
  return reply.body;
}
