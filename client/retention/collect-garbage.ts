// Mark and sweep, over a tenant's records, journal and blobs.
import { sum } from 'es-toolkit/math';
import { groupBy } from '../../core/collections';
import { InputError } from '../../core/errors';
import { runOfPayer, type Hash } from '../../core/names';
import { setting } from '../../infra/host/settings';
import { readEach } from '../../infra/store/batches';
import type { Environment } from '../environment';
import { listBlobs, sweepBlobs } from './blobs';
import { takeCensus, type Census } from './census';
import { inCollection, type Collection } from './collection';

export interface CollectOptions {
  dryRun?: boolean;
  /** How long a run that has ended keeps its journal. Default: `RATCHET_KEEP_DAYS`, or for ever. */
  keepDays?: number;
}

/** What was removed, or in a dry run would be. */
export interface Garbage {
  blobs: number;
  /** Paid replies, and runs' own records. */
  journalEntries: number;
  records: number;
  bytes: number;
  /** The blobs that stay, and those that stay only until the runs that are unfinished now have ended. */
  kept: number;
  setAside: number;
}

/** Anything that looks like a hash counts as a reference, so a new kind of record can't be overlooked. No one follows a card to its reply. */
const REFERENCE = /(?<=")(?<!"proposalId":")[\da-f]{64}(?=\\*")/g;
const PAYER = /(?<!\\)"payer":"([^"]+)"/g;

export function collectGarbage(environment: Environment, options: CollectOptions = {}): Promise<Garbage> {
  const { dryRun = false, keepDays = Number(setting('RATCHET_KEEP_DAYS') ?? Infinity) } = options;
  if (!(keepDays >= 0))
    throw new InputError('the days to keep (--keep-days or RATCHET_KEEP_DAYS) must be a number, 0 or more');
  return inCollection(environment, dryRun, (collection) =>
    sweep(environment, collection, { dryRun, keepDays }),
  );
}

async function sweep(
  { archive }: Environment,
  collection: Collection,
  { dryRun, keepDays }: Required<CollectOptions>,
): Promise<Garbage> {
  // In this order: a blob that is listed was stored by a run that the census knows, and is named by a record that is read later.
  const blobs = await listBlobs(collection);
  const census = await takeCensus(archive, keepDays);
  const records = await collection.keysUnder('runs');
  const dropped = records.filter((key) => census.drops(key));
  const journal = groupBy(
    await collection.keysUnder('journal'),
    (key) => /[\da-f]{64}/.exec(key)?.[0] ?? key,
  );

  const named = new Set<Hash>();
  const mark = async (keys: string[]): Promise<void> => {
    for (let next = keys; next.length > 0;) {
      const found = await readEach(next, async (key) =>
        (await matchesIn(collection, key, REFERENCE)).filter((hash) => !named.has(hash) && named.add(hash)),
      );
      next = found.flat().flatMap((hash) => [...(blobs.get(hash) ?? []), ...(journal.get(hash) ?? [])]);
    }
  };
  await mark([...(await collection.keysUnder('libraries')), ...records.filter((key) => !census.drops(key))]);
  const unnamed = [...journal].filter(([id]) => !named.has(id));
  const spared = await sparedAmong(unnamed, collection, census, dropped);
  await mark([...spared].flatMap((id) => journal.get(id) ?? []));
  const entries = unnamed.filter(([id]) => !spared.has(id) && !named.has(id)).flatMap(([, keys]) => keys);

  const remove = async (keys: string[]): Promise<number> =>
    sum(
      await readEach(keys, async (key) => {
        const { length = 0 } = (await collection.get(key)) ?? {};
        await collection.delete(key);
        return length;
      }),
    );
  // What refers goes before what it refers to, so that a collection which is cut off leaves nothing dangling.
  const bytes = (await remove(dropped)) + (await remove(entries));
  const swept = await sweepBlobs(archive, collection, {
    blobs,
    named,
    unfinished: census.unfinished,
    dryRun,
  });
  return { ...swept, journalEntries: entries.length, records: dropped.length, bytes: bytes + swept.bytes };
}

async function matchesIn(collection: Collection, key: string, pattern: RegExp): Promise<string[]> {
  const text = (await collection.get(key))?.toString('latin1') ?? '';
  return [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]);
}

/** The calls that stay for the sake of whoever paid for them, or may read them. */
async function sparedAmong(
  calls: [id: Hash, keys: string[]][],
  collection: Collection,
  census: Census,
  dropped: string[],
): Promise<Set<Hash>> {
  // A search draws each rollout afresh, so no other run can have been answered by these.
  const pages = dropped.filter((key) => key.split('/')[2] === 'rollouts');
  const unshared = new Set((await readEach(pages, (key) => matchesIn(collection, key, REFERENCE))).flat());
  const spared = await readEach(calls, async ([id, keys]) => {
    const payers = (await readEach(keys, (key) => matchesIn(collection, key, PAYER))).flat();
    const fates = payers.map((payer) => census.journalOf(runOfPayer(payer)));
    // A rollout that failed before it paid for anything names no payer.
    if (fates.length === 0) return unshared.has(id) ? [] : [id];
    return fates.some((fate) => fate === 'kept' || (fate === 'shared' && !unshared.has(id))) ? [id] : [];
  });
  return new Set(spared.flat());
}
