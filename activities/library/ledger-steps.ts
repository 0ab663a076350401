import type { ErrandEntry } from '../../core/decisions/entries';
import type { LibraryState } from '../../core/ledger/library';
import type { Draft, LedgerRecord } from '../../core/ledger/records';
import { shortHash, type Hash, type LibraryRef } from '../../core/names';
import type { GenesisEvent } from '../../core/population/events';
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

/** Events pass by hash, since they hold users' text. Each becomes a record. */
export async function appendEvents(
  services: Services,
  input: { library: LibraryRef; state: LibraryState; run: string; events: Hash },
): Promise<LibraryState> {
  const ledger = ledgerOf(services, input.library);
  const events = await ledger.archive.value<(GenesisEvent | ErrandEntry)[]>(input.events);
  return ledger.appendAll(
    input.state,
    `events/${input.run}/${shortHash(input.events)}`,
    events.map((event) => ({ ...event, run: input.run })),
  );
}
