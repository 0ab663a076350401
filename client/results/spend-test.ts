import { InputError } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import { isFinished } from '../../core/run/stored-status';
import { Ledger } from '../../infra/ledger/ledger';
import { giveOrder, type OrderOptions } from '../library/orders';
import type { RunSource } from '../views/sources';
import { attemptsOf } from './attempts';

/** Whoever has read a row may edit the prompt to suit it, so it is a training row before it is shown. */
export async function spendTest(source: RunSource, options: OrderOptions): Promise<LedgerRecord> {
  const { environment, archive, spec, stored, ledger } = source;
  if (!isFinished(stored.status))
    throw new InputError(`run ${spec.id} has not ended, so its test is not complete`);
  if ((await attemptsOf(source)).sealed.tasks === 0)
    throw new InputError(`run ${spec.id} has rolled out no test row that is still sealed`);
  // A match takes its splits from the first model's library, where the same rows are sealed.
  const first = spec.settings.match && new Ledger(archive, spec.settings.match.library);
  const owner = first && (await first.state()).records > 0 ? first : ledger;
  return giveOrder(environment, owner, { action: 'spend', run: spec.id }, options);
}
