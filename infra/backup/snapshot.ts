// Reads a store that is being written to. A value never changes, and is written after what it refers to. So whatever
// is listed after a record has been read holds all that the record needs: referrers go first, and blobs last.
import { chunk } from 'es-toolkit/array';
import { Archive } from '../store/archive';
import { awaitNoCollection } from '../store/collections';
import type { Store } from '../store/store';
import { lastingUnder } from './lasting-keys';

export interface StoredObject {
  key: string;
  value: Buffer;
}

/** Also the most values that memory holds. */
export const OBJECTS_AT_ONCE = 16;

/** What is read before and after the rest of a folder. */
const ORDERS = [
  { folder: /^[^/]+\/runs\/[^/]+$/, first: ['progress'], last: [] },
  { folder: /^[^/]+\/libraries\/[^/]+$/, first: [], last: ['records'] },
];
const TENANT_ORDER = { first: ['requests', 'runs', 'libraries'], last: ['journal', 'blobs'] };

const NUMBERED = /\/\d{10}$/;
/** The turns and the score of one rollout share a hash. */
const PART_OF = /^.*\/[\da-f]{64}(?=\.[^/]+$)/;

export async function* snapshotOf(store: Store, say: (notice: string) => void): AsyncGenerator<StoredObject> {
  for (const tenant of await lastingUnder(store, '')) yield* new TenantWalk(store, tenant).all(say);
}

class TenantWalk {
  private readonly taken = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly tenant: string,
  ) {}

  async *all(say: (notice: string) => void): AsyncGenerator<StoredObject> {
    const { store, tenant } = this;
    // A file beside the tenants is not Ratchet's.
    if (await store.get(tenant)) return;
    const archive = new Archive(store, tenant);
    const within = (names: string[]): string[] => names.map((name) => `${tenant}/${name}`);
    const [first, last] = [within(TENANT_ORDER.first), within(TENANT_ORDER.last)];
    let collection = await awaitNoCollection(archive, say);

    // Calls journalled after a run's progress was read are missing from its usage. With the bulk taken first, they are few.
    yield* this.folder(`${tenant}/journal`);
    for (const folder of first) yield* this.folder(folder);
    // A ledger names runs in its turn, and some may have begun since the runs were read.
    const runs = await lastingUnder(store, `${tenant}/runs`);
    yield* this.read(runs.flatMap((run) => [`${run}/spec`, `${run}/environment`]));
    yield* this.read((await this.list(tenant)).filter((key) => ![...first, ...last].includes(key)));
    for (const folder of last) yield* this.folder(folder);

    // A collection removes only garbage, except the uploads of a run that begins beside it, which stores them again.
    for (let latest; (latest = await awaitNoCollection(archive, say)) !== collection; collection = latest)
      yield* this.folder(`${tenant}/blobs`);
  }

  private async *folder(folder: string): AsyncGenerator<StoredObject> {
    const order = ORDERS.find((each) => each.folder.test(folder));
    const within = (names: string[] = []): string[] => names.map((name) => `${folder}/${name}`);
    const [first, last] = [within(order?.first), within(order?.last)];
    for (const each of first) yield* this.folder(each);
    yield* this.read((await this.list(folder)).filter((key) => !first.includes(key) && !last.includes(key)));
    for (const each of last) yield* this.folder(each);
  }

  /** A name with no value is a folder, or has been deleted since it was listed. */
  private async *read(keys: string[]): AsyncGenerator<StoredObject> {
    const wanted = keys.filter((key) => !this.taken.has(key));
    for (const batch of chunk(wanted, OBJECTS_AT_ONCE)) {
      const values = await Promise.all(batch.map((key) => this.store.get(key)));
      for (const [index, key] of batch.entries()) {
        const value = values[index];
        if (value === undefined) yield* this.folder(key);
        else {
          this.taken.add(key);
          yield { key, value };
        }
      }
    }
  }

  /**
   * A listing isn't atomic: it may show a record and miss the one before. So it is repeated until it adds nothing to
   * the sequence, below its end, or to the rollouts, that it first showed. Both are finite, however busy the store.
   */
  private async list(folder: string): Promise<string[]> {
    const listed = await lastingUnder(this.store, folder);
    const end = listed.findLast((key) => NUMBERED.test(key));
    const wholes = new Set(listed.flatMap((key) => PART_OF.exec(key)?.[0] ?? []));
    if (end === undefined && wholes.size === 0) return listed;
    const belongs = (key: string): boolean =>
      NUMBERED.test(key) ? key < (end ?? '') : wholes.has(PART_OF.exec(key)?.[0] ?? '');
    const keys = new Set(listed);
    for (let before = 0; keys.size > before;) {
      before = keys.size;
      for (const key of await lastingUnder(this.store, folder)) if (belongs(key)) keys.add(key);
    }
    return [...keys].sort();
  }
}
