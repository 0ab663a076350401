import { setTimeout as sleep } from 'node:timers/promises';
import type { Archive } from './archive';
import { Sequence } from './sequence';

/** A collection that has not ended by then has died. One that is still going stops well before. */
export const LONGEST_COLLECTION_MS = 30 * 60_000;

/** The beginning and the end of each garbage collection, by which a new run can tell that it raced one. */
export function collectionsOf(archive: Archive): Sequence<{ running: boolean; at: number }> {
  return new Sequence(archive, 'collections');
}

/** The number of the latest record, once no collection is under way. */
export async function awaitNoCollection(archive: Archive): Promise<number> {
  while (true) {
    const last = await collectionsOf(archive).last();
    if (!last?.value.running || Date.now() - last.value.at > LONGEST_COLLECTION_MS) return last?.number ?? 0;
    await sleep(500);
  }
}
