import { applyRecord, draftOf, EMPTY_LIBRARY, type LibraryState } from '../../core/ledger/library';
import type { Draft, Entry, LedgerRecord, ReviewEntry } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import { CorruptionError, type Archive } from '../store/archive';
import { hashValue } from '../store/hashing';
import { Sequence } from '../store/sequence';

export const RECORDS_PER_SNAPSHOT = 32;

export function hashOfRecord({ number, parent, operation, entry, at }: Omit<LedgerRecord, 'hash'>): Hash {
  return hashValue({ number, parent, operation, entry, at });
}

export interface LedgerSnapshot {
  state: LibraryState;
  hash: Hash;
}

/** A library's append-only, hash-chained log. Creating record N+1 is its compare-and-swap. */
export class Ledger {
  readonly records: Sequence<LedgerRecord>;
  /** Snapshot k is the state after k × RECORDS_PER_SNAPSHOT records. */
  readonly snapshots: Sequence<LedgerSnapshot>;

  constructor(
    readonly archive: Archive,
    readonly name: string,
  ) {
    this.records = new Sequence(archive, `libraries/${name}/records`);
    this.snapshots = new Sequence(archive, `libraries/${name}/snapshots`);
  }

  static names(archive: Archive): Promise<string[]> {
    return archive.list('libraries');
  }

  /** Returns whatever holds the draft's number afterwards: this record, or the one that got there first. */
  async append(draft: Draft): Promise<LedgerRecord> {
    const unsigned = { ...draft, at: new Date().toISOString() };
    const stored = await this.records.createOrAdopt(draft.number, {
      ...unsigned,
      hash: hashOfRecord(unsigned),
    });
    this.check(stored, draft.number, draft.parent);
    if (draft.number % RECORDS_PER_SNAPSHOT === 0) await this.writeSnapshots();
    return stored;
  }

  /** In order, each after whatever other writers have put there. Repeated from the same state, it adds nothing. */
  async appendAll(from: LibraryState, operation: string, entries: readonly Entry[]): Promise<LibraryState> {
    let state = from;
    for (const [index, entry] of entries.entries()) {
      for (let stored: LedgerRecord | undefined; stored?.operation !== `${operation}/${index}`;) {
        stored = await this.append(draftOf(state, `${operation}/${index}`, entry));
        state = applyRecord(state, stored);
      }
    }
    return state;
  }

  async state(): Promise<LibraryState> {
    let state = await this.lastSnapshot();
    for await ({ state } of this.history(state));
    return state;
  }

  /** The state after that many records. */
  async stateAt(records: number): Promise<LibraryState> {
    let state =
      (await this.snapshots.read(Math.floor(records / RECORDS_PER_SNAPSHOT)))?.state ?? EMPTY_LIBRARY;
    for await (const { state: next } of this.history(state)) {
      if (next.records > records) break;
      state = next;
    }
    return state;
  }

  /** Each record with the state that it led to, oldest first. */
  async *history(from = EMPTY_LIBRARY): AsyncGenerator<{ record: LedgerRecord; state: LibraryState }> {
    let state = from;
    for await (const record of this.records.after(from.records)) {
      this.check(record, state.records + 1, state.lastHash);
      state = applyRecord(state, record);
      yield { record, state };
    }
  }

  /** What people have decided of changes that waited for them. */
  async reviews(): Promise<ReviewEntry[]> {
    const reviews: ReviewEntry[] = [];
    for await (const { record } of this.history())
      if (record.entry.kind === 'review') reviews.push(record.entry);
    return reviews;
  }

  private async lastSnapshot(): Promise<LibraryState> {
    const last = await this.snapshots.last();
    if (last && hashValue(last.value.state) !== last.value.hash) {
      throw new CorruptionError(`snapshot ${last.number} of library ${this.name} does not match its hash`);
    }
    return last?.value.state ?? EMPTY_LIBRARY;
  }

  /** All that are due, since a writer may have died between a record and its snapshot. */
  private async writeSnapshots(): Promise<void> {
    for await (const { state } of this.history(await this.lastSnapshot())) {
      if (state.records % RECORDS_PER_SNAPSHOT !== 0) continue;
      await this.snapshots.createOrAdopt(state.records / RECORDS_PER_SNAPSHOT, {
        state,
        hash: hashValue(state),
      });
    }
  }

  private check(record: LedgerRecord, number: number, parent: Hash | null): void {
    const name = `record ${number} of library ${this.name}`;
    if (hashOfRecord(record) !== record.hash) throw new CorruptionError(`${name} does not match its hash`);
    if (record.number !== number || record.parent !== parent) {
      throw new CorruptionError(`${name} does not follow the record before it`);
    }
  }
}
