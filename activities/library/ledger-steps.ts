import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { pick } from '../../core/collections';
import type { ErrandEntry } from '../../core/decisions/entries';
import type { LibraryState } from '../../core/ledger/library';
import type { Draft, LedgerRecord } from '../../core/ledger/records';
import type { Answer } from '../../core/merge/messages';
import { shortHash, type Hash, type LibraryRef } from '../../core/names';
import type { GenesisEvent } from '../../core/population/events';
import { readAnswer, writeAnswer } from '../../infra/ledger/answers';
import { Ledger } from '../../infra/ledger/ledger';
import { Transactions } from '../../infra/ledger/transactions';
import { hashValue } from '../../infra/store/hashing';
import type { Services } from '../services';

function ledgerOf(services: Services, { tenant, name }: LibraryRef): Ledger {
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

export function questionOf(
  _: Services,
  { before, after, testRows }: { before: Head; after: Head; testRows: Hash },
): Promise<Hash> {
  return Promise.resolve(hashValue([snapshotOf(before), snapshotOf(after), testRows]));
}

export async function isAnswered(
  services: Services,
  input: { library: LibraryRef; order: string },
): Promise<boolean> {
  return (await readAnswer(ledgerOf(services, input.library), input.order)) !== undefined;
}

export function answerOrder(
  services: Services,
  input: { library: LibraryRef; order: string; answer: Answer },
): Promise<void> {
  return writeAnswer(ledgerOf(services, input.library), input.order, input.answer);
}

/** What the last promotion that has not been rolled back replaced. Empty if there is none. */
export async function previousStable(services: Services, library: LibraryRef): Promise<Head> {
  const replaced: Head[] = [];
  let stable: Head = {};
  for await (const { record, state } of ledgerOf(services, library).history()) {
    const { entry } = record;
    const moved = entry.kind === 'promote' || entry.kind === 'confirmation' ? Object.keys(entry.stable) : [];
    if (moved.length > 0) replaced.push(pick(stable, moved));
    if (entry.kind === 'rollback') replaced.pop();
    ({ stable } = state);
  }
  return replaced.at(-1) ?? {};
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
