// The steps of carrying out a person's order.
import type { Head } from '../../core/artifacts/artifact';
import { pick } from '../../core/collections';
import type { Payloads } from '../../core/ledger/receipts';
import type { Answer } from '../../core/merge/orders';
import type { Hash, LibraryRef } from '../../core/names';
import type { Ledger } from '../../infra/ledger/ledger';
import { Receipts } from '../../infra/receipts/receipts';
import type { Services } from '../services';
import { ledgerOf } from './ledger-steps';

type ForOrder<T = unknown> = { order: string } & T;

/** An Update that is sent again may reach a later workflow, and a rollback must not happen twice. */
export function answerTo({ archive, name }: Ledger, { order }: ForOrder): Promise<Answer | undefined> {
  return archive.read(`libraries/${name}/answers/${order}`);
}

export function recordAnswer(
  { archive, name }: Ledger,
  input: ForOrder<{ answer: Answer }>,
): Promise<Answer> {
  return archive.createOrAdopt(`libraries/${name}/answers/${input.order}`, input.answer);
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
  ledger: Ledger,
  of: { run: string; diff: Hash },
): Promise<boolean | undefined> {
  return (await ledger.reviews()).find(({ run, diff }) => run === of.run && diff === of.diff)?.approved;
}

/** A benchmark's receipt, as it is presented for a promotion. */
export async function readProof(ledger: Ledger, input: { receipt: string }): Promise<Payloads['benchmark']> {
  return (await Receipts.open(ledger.archive, ledger.name)).read('benchmark', input.receipt);
}

export async function spendProof(ledger: Ledger, input: ForOrder<{ receipt: string }>): Promise<null> {
  await (await Receipts.open(ledger.archive, ledger.name)).spend(input.receipt, input.order);
  return null;
}
