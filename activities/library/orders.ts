// The steps of carrying out a person's order.
import type { Head } from '../../core/artifacts/artifact';
import { pick } from '../../core/collections';
import type { Payloads } from '../../core/ledger/receipts';
import type { Answer } from '../../core/merge/orders';
import type { Hash, LibraryRef } from '../../core/names';
import { Receipts } from '../../infra/receipts/receipts';
import type { Services } from '../services';
import { ledgerOf } from './ledger-steps';

export interface OrderRef {
  library: LibraryRef;
  order: string;
}

/** An Update that is sent again may reach a later workflow, and a rollback must not happen twice. */
export function answerTo(services: Services, { library, order }: OrderRef): Promise<Answer | undefined> {
  return services.archive(library.tenant).read(`libraries/${library.name}/answers/${order}`);
}

export function recordAnswer(
  services: Services,
  { library, order, answer }: OrderRef & { answer: Answer },
): Promise<Answer> {
  return services.archive(library.tenant).createOrAdopt(`libraries/${library.name}/answers/${order}`, answer);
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

/** Whether a person has approved a run's change. Undefined if nobody has decided. */
export async function reviewOf(
  services: Services,
  { library, run, diff }: { library: LibraryRef; run: string; diff: Hash },
): Promise<boolean | undefined> {
  const reviews = await ledgerOf(services, library).reviews();
  return reviews.find((entry) => entry.run === run && entry.diff === diff)?.approved;
}

/** A benchmark's receipt, as it is presented for a promotion. */
type Presented = { library: LibraryRef; receipt: string };

function receiptsFor(services: Services, { tenant, name }: LibraryRef): Promise<Receipts> {
  return Receipts.open(services.archive(tenant), name);
}

export async function readProof(services: Services, input: Presented): Promise<Payloads['benchmark']> {
  return (await receiptsFor(services, input.library)).read('benchmark', input.receipt);
}

export async function spendProof(services: Services, input: Presented & OrderRef): Promise<null> {
  await (await receiptsFor(services, input.library)).spend(input.receipt, input.order);
  return null;
}
