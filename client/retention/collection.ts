// One collection at a time for each tenant. New runs wait for it, and running ones don't.
import { OperationError } from '../../core/errors';
import { readEach } from '../../infra/store/batches';
import { awaitNoCollection, COLLECTION_LEASE_MS, collectionsOf } from '../../infra/store/collections';
import type { Environment } from '../environment';

/** The tenant's keys as bytes. A dry run changes nothing. */
export interface Collection {
  readonly number: number;
  /** Every key under a folder, however deep. */
  keysUnder(folder: string): Promise<string[]>;
  get(key: string): Promise<Buffer | undefined>;
  put(key: string, value: Buffer): Promise<unknown>;
  delete(key: string): Promise<void>;
}

/** Names that are never folders, which spares a request for each. */
const LEAF =
  /^(?:(?:blobs|journal)\/[^/]+\/[^/]+|(?:runs|libraries)\/[^/]+\/[^/]+\/\d{10}|runs\/[^/]+\/rollouts\/[^/]+)$/;

export async function inCollection<T>(
  { archive, store, say }: Environment,
  dryRun: boolean,
  work: (collection: Collection) => Promise<T>,
): Promise<T> {
  const collections = collectionsOf(archive);
  let number = dryRun ? 0 : await awaitNoCollection(archive, say);
  let renewedAt = 0;
  let renewing: Promise<void> | undefined;
  const renew = async (running: boolean): Promise<void> => {
    const record = { running, at: Date.now() };
    // Whoever found this collection dead has written the next record, or has gone ahead.
    const hasLapsed = renewedAt > 0 && record.at - renewedAt > COLLECTION_LEASE_MS / 2;
    if (hasLapsed || (await collections.createOrAdopt(++number, record)) !== record)
      throw new OperationError('the collection lost its turn. Run it again.');
    renewedAt = record.at;
  };
  const inTurn = async <Result>(key: string, act: (key: string) => Promise<Result>): Promise<Result> => {
    if (!dryRun && Date.now() - renewedAt > COLLECTION_LEASE_MS / 8)
      await (renewing ??= renew(true).finally(() => (renewing = undefined)));
    return act(`${archive.tenant}/${key}`);
  };
  const keysUnder = async (folder: string): Promise<string[]> => {
    const names = (await inTurn(folder, (key) => store.list(key))).filter((name) => !name.startsWith('.'));
    const found = await readEach(names, async (name) => {
      const key = `${folder}/${name}`;
      const inner = LEAF.test(key) ? [] : await keysUnder(key);
      // A name with nothing under it is a key, unless it is a folder that was emptied.
      return inner.length > 0 || !(LEAF.test(key) || (await get(key))) ? inner : [key];
    });
    return found.flat();
  };
  const get: Collection['get'] = (name) => inTurn(name, (key) => store.get(key));

  if (!dryRun) await renew(true);
  try {
    return await work({
      number,
      keysUnder,
      get,
      put: async (name, value) => dryRun || inTurn(name, (key) => store.putIfAbsent(key, value)),
      delete: async (name) => (dryRun ? undefined : inTurn(name, (key) => store.delete(key))),
    });
  } finally {
    if (!dryRun) await renew(false).catch(() => undefined);
  }
}
