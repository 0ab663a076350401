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

export function appendRecord(
  services: Services,
  input: { library: LibraryRef; draft: Draft },
): Promise<LedgerRecord> {
  return ledgerOf(services, input.library).append(input.draft);
}

export function publishRecord(
  services: Services,
  input: { library: LibraryRef; number: number },
): Promise<void> {
  return new Transactions(ledgerOf(services, input.library)).publish(input.number);
}

/** A method's entries pass by hash, since they hold users' text. Each becomes a record. */
export async function appendEntries(
  services: Services,
  input: { library: LibraryRef; state: LibraryState; run: string; entries: Hash },
): Promise<LibraryState> {
  const ledger = ledgerOf(services, input.library);
  const entries = await ledger.archive.value<MethodEntry[]>(input.entries);
  return ledger.appendAll(
    input.state,
    `events/${input.run}/${shortHash(input.entries)}`,
    entries.map((entry) => ({ ...entry, run: input.run })),
  );
}
