import { limitAsync } from 'es-toolkit/promise';
import { EMPTY_LIBRARY } from '../../../core/ledger/library';
import type { Ledger } from '../../../infra/ledger/ledger';
import { Chronicle } from '../chronicle';
import { isGenesis } from '../events';

/** Replays a library's population from its ledger. Asked again, it reads only the records that are new. */
export class ChronicleReader {
  private readonly chronicle = new Chronicle();
  private state = EMPTY_LIBRARY;

  readonly read = limitAsync(async (ledger: Ledger): Promise<Chronicle> => {
    for await (const { record, state } of ledger.history(this.state)) {
      const { entry, number, at } = record;
      if (isGenesis(entry)) this.chronicle.apply({ ...entry, number, at });
      this.state = state;
    }
    return this.chronicle;
  }, 1);
}
