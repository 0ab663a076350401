import type { Revision } from '../../core/artifacts/artifact';
import { applyRecord, draftOf, type LibraryState } from '../../core/ledger/library';
import { hashBytes } from '../store/hashing';
import { numbered } from '../store/sequence';
import type { Ledger } from './ledger';

/** The place in the ledger that an operation means to take. */
export interface Transaction {
  number: number;
  operation: string;
}

interface Intent extends Transaction {
  artifact: string;
  revision: Revision;
}

/**
 * Two-phase commits. Preparing leaves an intent for each artifact, which no reader looks at. The ledger record with
 * the transaction's number decides them all, and publishing clears them. Every step can be repeated.
 */
export class Transactions {
  private readonly folder: string;

  constructor(private readonly ledger: Ledger) {
    this.folder = `libraries/${ledger.name}/prepared`;
  }

  async stage(intent: Intent): Promise<void> {
    const name = `${numbered(intent.number)}.${hashBytes(intent.operation).slice(0, 12)}.${intent.artifact}`;
    await this.ledger.archive.create(`${this.folder}/${name}`, intent);
    // A zombie may come after the decision has been published.
    if (await this.ledger.records.read(intent.number)) await this.publish(intent.number);
  }

  /** Once record `number` exists, whatever it says, every intent for it or an earlier one is done with. */
  async publish(number: number): Promise<void> {
    for (const name of await this.intents()) {
      if (parseInt(name, 10) <= number) await this.ledger.archive.delete(`${this.folder}/${name}`);
    }
  }

  /** Ends what a dead writer left. Its abort competes for the same number, so a zombie can no longer commit. */
  async recover(): Promise<LibraryState> {
    let state = await this.ledger.state();
    const open = (await this.intents()).find((name) => parseInt(name, 10) === state.records + 1);
    const intent =
      open === undefined ? undefined : await this.ledger.archive.read<Intent>(`${this.folder}/${open}`);
    if (intent) {
      const entry = {
        kind: 'abort' as const,
        aborted: intent.operation,
        reason: 'its writer stopped before deciding',
      };
      state = applyRecord(
        state,
        await this.ledger.append(draftOf(state, `abort/${intent.operation}`, entry)),
      );
    }
    await this.publish(state.records);
    return state;
  }

  intents(): Promise<string[]> {
    return this.ledger.archive.list(this.folder);
  }
}
