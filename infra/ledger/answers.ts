import type { Answer } from '../../core/merge/orders';
import type { Ledger } from './ledger';

// A person's order has no workflow to be told the outcome, so the outcome is left in the store.
function keyOf({ name }: Ledger, order: string): string {
  return `libraries/${name}/answers/${order}`;
}

export function readAnswer(ledger: Ledger, order: string): Promise<Answer | undefined> {
  return ledger.archive.read(keyOf(ledger, order));
}

export async function writeAnswer(ledger: Ledger, order: string, answer: Answer): Promise<void> {
  await ledger.archive.create(keyOf(ledger, order), answer);
}
