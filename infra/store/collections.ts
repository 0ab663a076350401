import { setTimeout as sleep } from 'node:timers/promises';
import type { Archive } from './archive';
import { Sequence } from './sequence';

/** A collection that has written no record for this long has died. One that lives renews itself well before. */
export const COLLECTION_LEASE_MS = 40_000;

/** The beginning, the renewals and the end of each garbage collection, by which a new run can tell that it raced one. */
export function collectionsOf(archive: Archive): Sequence<{ running: boolean; at: number }> {
  return new Sequence(archive, 'collections');
}

/** The number of the latest record, once no collection is under way. */
export async function awaitNoCollection(archive: Archive, say: (notice: string) => void): Promise<number> {
  for (let waits = 0; ; waits++) {
    const last = await collectionsOf(archive).last();
    if (!last?.value.running || Date.now() - last.value.at > COLLECTION_LEASE_MS) return last?.number ?? 0;
    if (waits === 0) say('Waiting for a garbage collection to end…');
    await sleep(500);
  }
}
