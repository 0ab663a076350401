import { InputError, OperationError } from '../core/errors';
import type { Hash } from '../core/names';
import { RunRecords } from '../infra/runs/run-records';
import { blobKey } from '../infra/store/archive';
import { awaitNoCollection, COLLECTION_LEASE_MS, collectionsOf } from '../infra/store/collections';
import type { Environment } from './environment';
import { hasFinished } from './runs/listing';

export interface Garbage {
  /** What nothing refers to: removed, unless it was a dry run. */
  blobs: number;
  bytes: number;
  kept: number;
}

/** Ledgers, runs and the journal are never removed. Whatever they name stays too. */
const ROOTS = ['libraries', 'runs', 'journal'];

export async function collectGarbage(environment: Environment, { dryRun = false } = {}): Promise<Garbage> {
  if (dryRun) return sweep(environment, () => Promise.resolve());
  const collections = collectionsOf(environment.archive);
  let number = await awaitNoCollection(environment.archive, environment.say);
  let renewedAt = 0;
  const renew = async (running: boolean): Promise<void> => {
    const record = { running, at: Date.now() };
    // Whoever found this collection dead has written the next record, or has gone ahead.
    const hasLapsed = renewedAt > 0 && record.at - renewedAt > COLLECTION_LEASE_MS / 2;
    if (hasLapsed || (await collections.createOrAdopt(++number, record)) !== record)
      throw new OperationError('the collection lost its turn. Run it again.');
    renewedAt = record.at;
  };
  await renew(true);
  try {
    return await sweep(environment, async (garbage) => {
      if (Date.now() - renewedAt > COLLECTION_LEASE_MS / 8) await renew(true);
      if (garbage !== undefined) await environment.store.delete(garbage);
    });
  } finally {
    await renew(false).catch(() => undefined);
  }
}

/** Anything that looks like a blob's hash counts as a reference, so a new kind of record can't be overlooked. */
async function sweep(environment: Environment, step: (garbage?: string) => Promise<void>): Promise<Garbage> {
  const { store, archive } = environment;
  // An unfinished run's workflow knows of blobs that no record names yet.
  for (const { id } of await RunRecords.allSpecs(archive))
    if (!(await hasFinished(archive, id)))
      throw new InputError(`run ${id} has not finished. Let it finish or cancel it, and collect after that.`);
  const keysUnder = async (folder: string): Promise<string[]> => {
    await step();
    const keys: string[] = [];
    for (const name of await store.list(folder)) {
      const inner =
        /^[\da-f]{64}/.test(name) && !folder.includes('/runs') && !folder.includes('/libraries')
          ? []
          : await keysUnder(`${folder}/${name}`);
      keys.push(...(inner.length > 0 ? inner : [`${folder}/${name}`]));
    }
    return keys;
  };
  const fullKey = (hash: Hash): string => `${archive.tenant}/${blobKey(hash)}`;
  const unnamed = new Set(
    (await keysUnder(`${archive.tenant}/blobs`))
      .map((key) => key.slice(-64))
      .filter((hash) => /^[\da-f]{64}$/.test(hash)),
  );
  const total = unnamed.size;
  const toRead = (await Promise.all(ROOTS.map((root) => keysUnder(`${archive.tenant}/${root}`)))).flat();
  for (const key of toRead) {
    await step();
    for (const [hash] of (await store.get(key))?.toString('latin1').matchAll(/(?<=")[\da-f]{64}(?=\\*")/g) ??
      []) {
      if (unnamed.delete(hash)) toRead.push(fullKey(hash));
    }
  }

  let bytes = 0;
  for (const hash of unnamed) {
    bytes += (await store.get(fullKey(hash)))?.length ?? 0;
    await step(fullKey(hash));
  }
  return { blobs: unnamed.size, bytes, kept: total - unnamed.size };
}
