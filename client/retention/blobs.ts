// An unfinished run's workflow knows of blobs that no record names yet. So beside one, a blob that nothing names is only
// set aside, where it can still be read. A later collection removes it, once all runs of that time have ended.
import type { Hash } from '../../core/names';
import { blobKey, setAsideKey, type Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';
import { numbered } from '../../infra/store/sequence';
import type { Collection } from './collection';

interface Batch {
  runs: string[];
  blobs: Hash[];
}

export interface SweptBlobs {
  blobs: number;
  bytes: number;
  kept: number;
  setAside: number;
}

const BATCHES = 'set-aside';

/** Each blob's keys. It has two while it is being moved. */
export async function listBlobs(collection: Collection): Promise<Map<Hash, string[]>> {
  const blobs = new Map<Hash, string[]>();
  for (const key of await collection.keysUnder('blobs')) {
    const hash = /\/([\da-f]{64})$/.exec(key)?.[1];
    if (hash !== undefined) blobs.set(hash, [...(blobs.get(hash) ?? []), key]);
  }
  return blobs;
}

export async function sweepBlobs(
  archive: Archive,
  collection: Collection,
  {
    blobs,
    named,
    unfinished,
    dryRun,
  }: { blobs: Map<Hash, string[]>; named: Set<Hash>; unfinished: string[]; dryRun: boolean },
): Promise<SweptBlobs> {
  const batches = await readEach(await collection.keysUnder(BATCHES), async (key) => {
    const { runs = [], blobs: listed = [] } = (await archive.read<Batch>(key)) ?? {};
    return { key, listed, isAwaited: runs.some((run) => unfinished.includes(run)) };
  });
  const awaited = new Set(batches.flatMap(({ listed, isAwaited }) => (isAwaited ? listed : [])));
  const fresh = [...blobs]
    .filter(([hash, keys]) => !named.has(hash) && keys.includes(blobKey(hash)))
    .map(([hash]) => hash);
  if (unfinished.length > 0 && fresh.length > 0) {
    if (!dryRun)
      await archive.create(`${BATCHES}/${numbered(collection.number)}`, { runs: unfinished, blobs: fresh });
    for (const hash of fresh) awaited.add(hash);
  }

  const swept = { blobs: 0, bytes: 0, kept: 0, setAside: 0 };
  await readEach([...blobs], async ([hash, keys]) => {
    const place = named.has(hash) ? blobKey(hash) : awaited.has(hash) ? setAsideKey(hash) : undefined;
    swept[named.has(hash) ? 'kept' : place ? 'setAside' : 'blobs']++;
    for (const key of keys.filter((each) => each !== place)) {
      const content = await collection.get(key);
      if (place === undefined) swept.bytes += content?.length ?? 0;
      else if (content) await collection.put(place, content);
      await collection.delete(key);
    }
  });
  for (const { key, isAwaited } of batches) if (!isAwaited) await collection.delete(key);
  return swept;
}
