import type { LibraryState } from '../../core/ledger/library';
import type { Draft, LedgerRecord, MethodEntry } from '../../core/ledger/records';
import { shortHash, type Hash, type LibraryRef } from '../../core/names';
import { Ledger } from '../../infra/ledger/ledger';
import { Transactions } from '../../infra/ledger/transactions';
import type { Services } from '../services';

export function ledgerOf(services: Services, { tenant, name }: LibraryRef): Ledger {
  return new Ledger(services.archive(tenant), name);
}

export function recoverLibrary(services: Services, library: LibraryRef): Promise<LibraryState> {
  return new Transactions(ledgerOf(services, library)).recover();
}

export function appendRecord(ledger: Ledger, { draft }: { draft: Draft }): Promise<LedgerRecord> {
  return ledger.append(draft);
}

export function publishRecord(ledger: Ledger, { number }: { number: number }): Promise<void> {
  return new Transactions(ledger).publish(number);
}

/** A method's entries pass by hash, since they hold users' text. Each becomes a record. */
export async function appendEntries(
  ledger: Ledger,
  { state, run, entries }: { state: LibraryState; run: string; entries: Hash },
): Promise<LibraryState> {
  const ofRun = (await ledger.archive.value<MethodEntry[]>(entries)).map((entry) => ({ ...entry, run }));
  return ledger.appendAll(state, `events/${run}/${shortHash(entries)}`, ofRun);
}
