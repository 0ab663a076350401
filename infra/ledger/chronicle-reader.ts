import { EMPTY_LIBRARY } from '../../core/ledger/library';
import { Chronicle } from '../../core/population/chronicle';
import { isGenesis } from '../../core/population/events';
import type { Ledger } from './ledger';

/** Replays a library's population from its ledger. Asked again, it reads only the records that are new. */
export class ChronicleReader {
  private readonly chronicle = new Chronicle();
  private state = EMPTY_LIBRARY;
  private reading: Promise<unknown> = Promise.resolve();

  read(ledger: Ledger): Promise<Chronicle> {
    const read = this.reading.then(async () => {
      for await (const { record, state } of ledger.history(this.state)) {
        const { entry, number, at } = record;
        if (isGenesis(entry)) this.chronicle.apply({ ...entry, number, at });
        this.state = state;
      }
      return this.chronicle;
    });
    this.reading = read.catch(() => undefined);
    return read;
  }
}
