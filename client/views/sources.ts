// What views are read from. Stored records never change, so a view that is asked for again reads only the new ones.
import { LRUCache } from 'lru-cache';
import type { Contents, Head } from '../../core/artifacts/artifact';
import { mapValuesAsync, range } from '../../core/collections';
import { NotFoundError, required } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import type { RunEvent } from '../../core/run/events';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';
import type { Sequence } from '../../infra/store/sequence';
import type { Environment } from '../environment';
import { checkName } from '../runs/find-or-create';
import { Follower } from '../runs/follower';

export interface RunSource {
  environment: Environment;
  archive: Archive;
  spec: RunSpec;
  records: RunRecords;
  stored: StoredStatus;
  ledger: Ledger;
}

export interface Page<Row> {
  rows: Row[];
  total: number;
  page: number;
  pages: number;
}

const MOST_KEPT = 500_000;

const tails = new LRUCache<string, { read: number; kept: unknown[] }>({
  maxSize: MOST_KEPT,
  sizeCalculation: ({ kept }) => kept.length + 1000,
});

export async function openRunSource(environment: Environment, id: string): Promise<RunSource> {
  const { archive } = environment;
  const records = new RunRecords(archive, checkName('run id', id));
  const spec = await records.spec();
  if (spec === undefined) throw new NotFoundError(`there is no run "${id}"`);
  const ledger = new Ledger(archive, spec.settings.library);
  return { environment, archive, spec, records, stored: await new Follower(archive, spec).status(), ledger };
}

export function contentsOf({ archive }: RunSource, head: Head): Promise<Contents> {
  return mapValuesAsync(head, ({ blob }) => archive.text(blob));
}

/** `page` counts from 1, and one past the end gives the last. */
export function pageOf<Row>(all: readonly Row[], page: number, size: number): Page<Row> {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const shown = Math.min(page, pages);
  return { rows: all.slice((shown - 1) * size, shown * size), total: all.length, page: shown, pages };
}

async function allOf<Stored, Kept>(
  name: string,
  sequence: Sequence<Stored>,
  keep: (record: Stored) => Kept[],
): Promise<Kept[]> {
  const count = (await sequence.last())?.number ?? 0;
  const known = tails.get(name);
  const { read, kept } = known && known.read <= count ? known : { read: 0, kept: [] };
  const added = await readEach(range(count - read, read + 1), async (number) =>
    keep(required(await sequence.read(number), 'record')),
  );
  const all = (kept as Kept[]).concat(added.flat());
  tails.set(name, { read: count, kept: all });
  return all;
}

export function eventsOf({ archive, spec, records }: RunSource): Promise<RunEvent[]> {
  return allOf(
    `${archive.tenant}/runs/${spec.id}/${spec.createdAt}`,
    records.progress,
    ({ events }) => events,
  );
}

export async function recordsOf({ archive, name, records }: Ledger): Promise<LedgerRecord[]> {
  const first = await records.read(1);
  return allOf(`${archive.tenant}/libraries/${name}/${first?.hash ?? ''}`, records, (record) => [record]);
}
