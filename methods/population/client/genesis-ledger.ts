import { randomUUID } from 'node:crypto';
import { environmentOf, type RatchetOptions } from '../../../client/environment';
import { checkName } from '../../../client/runs/find-or-create';
import { Ledger } from '../../../infra/ledger/ledger';
import { verifyLedger, type Verification } from '../../../infra/ledger/verify';
import { Archive } from '../../../infra/store/archive';
import { MemoryStore } from '../../../infra/store/memory-store';
import { Chronicle } from '../chronicle';
import type { GenesisEvent } from '../events';
import type { Population } from '../generation';
import { ChronicleReader } from '../infra/chronicle-reader';

/** A population's provenance: in a library's ledger, or with no library in memory. */
export class GenesisLedger {
  private readonly ledger: Ledger;
  private readonly reader = new ChronicleReader();

  constructor({ library, ...options }: RatchetOptions & { library?: string } = {}) {
    this.ledger =
      library === undefined
        ? new Ledger(new Archive(new MemoryStore(), 'local'), 'genesis')
        : new Ledger(environmentOf(options).archive, checkName('library', library));
  }

  get library(): string {
    return this.ledger.name;
  }

  /** One record for each event. */
  async record(events: readonly GenesisEvent[]): Promise<void> {
    await this.ledger.appendAll(await this.ledger.state(), `genesis/${randomUUID()}`, events);
  }

  /** Every event, genome and debate so far, with their lineage. */
  chronicle(): Promise<Chronicle> {
    return this.reader.read(this.ledger);
  }

  /** The population as the records have it: now, or as it stood after that record. */
  async replay(record?: number): Promise<Population> {
    const now = await this.chronicle();
    if (record === undefined) return now.population();
    const then = new Chronicle();
    for (const event of now.events) if (event.number <= record) then.apply(event);
    return then.population();
  }

  verify(): Promise<Verification> {
    return verifyLedger(this.ledger);
  }
}
