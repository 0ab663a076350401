import { LRUCache } from 'lru-cache';
import { OperationError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import type { Hash } from '../../core/names';
import { hashBytes } from './hashing';
import type { Store } from './store';

/** The version of every stored record. A release that changes one must still read all earlier ones. */
export const FORMAT = 1;

const BLOB_CACHE_BYTES = 64 * 1024 * 1024;

/** What is stored is not what was written. */
export class CorruptionError extends OperationError {}

export function blobKey(hash: Hash): string {
  return `blobs/${hash.slice(0, 2)}/${hash}`;
}

/** Where a collection puts a blob that no record names, while a run that may know of it is unfinished. */
export function setAsideKey(hash: Hash): string {
  return `blobs/set-aside/${hash}`;
}

/** One tenant's part of a store: versioned JSON records, and blobs named by their hash. */
export class Archive {
  private readonly cache = new LRUCache<Hash, Buffer>({
    maxSize: BLOB_CACHE_BYTES,
    sizeCalculation: (content) => content.length + 200,
  });

  private readonly runs = new LRUCache<string, true>({ max: 1000 });

  constructor(
    private readonly store: Store,
    readonly tenant: string,
  ) {}

  async read<T>(key: string): Promise<T | undefined> {
    const content = await this.store.get(this.keyOf(key));
    return content && (decode(content, key) as T);
  }

  create(key: string, value: unknown): Promise<boolean> {
    return this.store.putIfAbsent(this.keyOf(key), encode(value));
  }

  /** The first write wins, and every writer goes on with the winner's value. */
  async createOrAdopt<T>(key: string, value: T): Promise<T> {
    while (true) {
      if (await this.create(key, value)) return value;
      const stored = await this.read<T>(key);
      if (stored !== undefined) return stored;
    }
  }

  list(folder: string): Promise<string[]> {
    return this.store.list(this.keyOf(folder));
  }

  delete(key: string): Promise<void> {
    return this.store.delete(this.keyOf(key));
  }

  /** A cached blob is taken to be stored. A collection spares only the runs that had begun, so each run begins with no cache. */
  beginRun(run: string): void {
    if (!this.runs.has(run)) this.cache.clear();
    this.runs.set(run, true);
  }

  async putBlob(content: string | Buffer): Promise<Hash> {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    const hash = hashBytes(bytes);
    if (!this.cache.has(hash)) await this.store.putIfAbsent(this.keyOf(blobKey(hash)), bytes);
    this.cache.set(hash, bytes);
    return hash;
  }

  async blob(hash: Hash): Promise<Buffer> {
    const cached = this.cache.get(hash);
    if (cached) return cached;
    const find = (key: string): Promise<Buffer | undefined> => this.store.get(this.keyOf(key));
    const stored = await find(blobKey(hash));
    // A collection copies before it deletes, and may be moving it in either direction.
    const content = stored ?? (await find(setAsideKey(hash))) ?? (await find(blobKey(hash)));
    if (content === undefined) throw new CorruptionError(`blob ${hash} is missing from the store`);
    if (hashBytes(content) !== hash) throw new CorruptionError(`blob ${hash} does not match its hash`);
    if (stored) this.cache.set(hash, content);
    return content;
  }

  async text(hash: Hash): Promise<string> {
    return (await this.blob(hash)).toString();
  }

  putValue(value: unknown): Promise<Hash> {
    return this.putBlob(encode(value));
  }

  async value<T>(hash: Hash): Promise<T> {
    return decode(await this.blob(hash), `blob ${hash}`) as T;
  }

  private keyOf(key: string): string {
    return `${this.tenant}/${key}`;
  }
}

function encode(value: unknown): Buffer {
  return Buffer.from(JSON.stringify({ format: FORMAT, value }));
}

function decode(content: Buffer, name: string): unknown {
  const record = parseJson(content.toString());
  if (!isRecord(record) || typeof record.format !== 'number' || !('value' in record)) {
    throw new CorruptionError(`${name} in the store is damaged`);
  }
  if (record.format !== FORMAT) {
    throw new OperationError(
      `${name} has format ${record.format}, and this release reads format ${FORMAT}. Upgrade Ratchet.`,
    );
  }
  return record.value;
}
