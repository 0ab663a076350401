import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { InputError, OperationError, required } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import type { Approval } from '../../core/merge/messages';
import type { Action } from '../../core/merge/orders';
import { isFinished } from '../../core/run/stored-status';
import type { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import type { Environment } from '../environment';
import { inSession } from '../runs/session';

export interface OrderOptions {
  /** Who gives the order, for the ledger. Default: the operating system's user. */
  by?: string;
  reason?: string;
}

const MOST_TEXT_CHARS = 1000;
const ANSWER_TIMEOUT_MS = 60_000;

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'unknown';
  }
}

export function requireName(by: string): void {
  if (by.trim() === '') throw new InputError('"by" must name someone');
}

/** Has the library's merge workflow carry an order out, and returns its record. */
export async function giveOrder(
  environment: Environment,
  ledger: Ledger,
  action: Action,
  { by = userName(), reason }: OrderOptions,
): Promise<LedgerRecord> {
  requireName(by);
  if (Math.max(by.length, reason?.length ?? 0) > MOST_TEXT_CHARS)
    throw new InputError(`a name or a reason may have ${MOST_TEXT_CHARS} characters`);
  const order = { ...action, id: randomUUID(), by, reason };
  return inSession(environment, undefined, 'client', async ({ client, workers }) => {
    // Temporal's client takes a while to load, and most commands only read the store.
    const { orderMerge } = await import('../../infra/temporal/merge-workflow.js');
    const patience = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
    try {
      const library = { tenant: ledger.archive.tenant, name: ledger.name };
      const answer = await client.withAbortSignal(patience, () => orderMerge(client, library, order));
      if ('refusal' in answer) throw new InputError(`library ${ledger.name}: ${answer.refusal}`);
      return required(await ledger.records.read(answer.record), 'record');
    } catch (error) {
      workers?.assertHealthy();
      if (!patience.aborted) throw error;
      throw new OperationError(
        'no control worker has answered. Start one. "ratchet log" then shows if the order has been carried out.',
      );
    }
  });
}

/** The changes that wait for a person, in all of a library's runs. */
export async function approvalsIn(ledger: Ledger): Promise<(Approval & { run: string })[]> {
  const { archive, name } = ledger;
  const approvals: (Approval & { run: string })[] = [];
  // A run whose spec is damaged can't go on, so nothing waits in it.
  for (const { id, settings } of await RunRecords.allSpecs(archive, () => undefined)) {
    const status = settings.library === name ? await new RunRecords(archive, id).status() : undefined;
    if (status && !isFinished(status.status))
      approvals.push(...status.approvals.map((approval) => ({ ...approval, run: id })));
  }
  // A run that nobody is working on has yet to hear of a decision.
  const reviews = approvals.length > 0 ? await ledger.reviews() : [];
  return approvals.filter(
    ({ run, diff }) => !reviews.some((review) => review.run === run && review.diff === diff),
  );
}
