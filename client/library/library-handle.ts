import { sameContent, type Head } from '../../core/artifacts/artifact';
import { mapValues } from '../../core/collections';
import { InputError } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import type { CardRecord, Outcome } from '../../core/merge/card';
import { shortHash, type Hash } from '../../core/names';
import { lastWords } from '../../core/run/edit-reports';
import type { Tally } from '../../core/statistics/tally';
import { Ledger } from '../../infra/ledger/ledger';
import { verifyLedger, type Verification } from '../../infra/ledger/verify';
import { RunRecords } from '../../infra/runs/run-records';
import type { Environment } from '../environment';
import { releaseOf } from '../ship/read-release';
import type { Release } from '../ship/release';
import { diffHeads, type ArtifactDiff } from './diffs';
import { approvalsIn, giveOrder, type OrderOptions } from './orders';
import { resolveRef } from './refs';

/** A proposal and what became of it. */
export interface SettledCard {
  id: Hash;
  run: string;
  outcome: Outcome;
  reason?: string;
  tasks: string[];
  proposal: Record<string, string>;
  /** The change in the mean score that it was measured to make, with its 95% interval. */
  effect?: number;
  interval?: [number, number];
}

export interface PendingChange {
  id: string;
  run: string;
  /** Its trial. */
  tally: Tally;
  diffs: ArtifactDiff[];
}

/** @internal `Array.fromAsync`, which Node 20 lacks. */
export async function arrayOf<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A library's ledger. */
export class LibraryHandle {
  private readonly ledger: Ledger;

  /** @internal Handles come from `Ratchet`. */
  constructor(
    private readonly environment: Environment,
    readonly name: string,
  ) {
    this.ledger = new Ledger(environment.archive, name);
  }

  /** The texts of `stable`, as a lock file has them. */
  release(): Promise<Release> {
    return releaseOf(this.ledger);
  }

  /** Oldest first. */
  async log(): Promise<LedgerRecord[]> {
    const records: LedgerRecord[] = [];
    for await (const { record } of this.ledger.history()) records.push(record);
    return records;
  }

  /** Every proposal of the library's runs that has been settled; with `prefix`, those whose id begins so. */
  async *cards(prefix = ''): AsyncGenerator<SettledCard> {
    const { archive } = this.environment;
    const failedAudits = await this.failedAudits();
    for (const { id: run, settings } of await RunRecords.allSpecs(archive, this.environment.say)) {
      if (settings.library !== this.name) continue;
      const events = await new RunRecords(archive, run).events();
      for (const { card: id, outcome, effect: measured, ...settled } of lastWords(events)) {
        if (!id.startsWith(prefix)) continue;
        const { result, taskIds, proposal } = await archive.value<CardRecord>(id);
        const reason =
          failedAudits.get(id) ?? settled.reason ?? ('reason' in result ? result.reason : undefined);
        const { effect, interval } = measured ?? {};
        yield { id, run, outcome, reason, tasks: taskIds, proposal: proposal.texts, effect, interval };
      }
    }
  }

  /** By default, `dev` against the last `stable` that differs from it. */
  async diff(from?: string, to = 'dev'): Promise<ArtifactDiff[]> {
    const after = await resolveRef(this.ledger, to);
    const before =
      from === undefined ? await this.lastStableUnlike(after) : await resolveRef(this.ledger, from);
    return this.compare(before, after);
  }

  private async failedAudits(): Promise<Map<Hash, string>> {
    const records = await this.log();
    return new Map(
      records.flatMap(({ entry, number }) => {
        const commit = entry.kind === 'audit' && !entry.passed ? records[entry.commit - 1]?.entry : undefined;
        return commit?.kind === 'commit'
          ? commit.cards.map((card) => [card, `it then failed the audit in record ${number}`] as const)
          : [];
      }),
    );
  }

  private async compare(before: Head, after: Head): Promise<ArtifactDiff[]> {
    return diffHeads(this.environment.archive, (await this.ledger.state()).declarations, before, after);
  }

  /** The changes that wait for a person, each with its diff. */
  async approvals(): Promise<PendingChange[]> {
    const pending: PendingChange[] = [];
    for (const { diff, run, head, snapshot, tally } of await approvalsIn(this.ledger)) {
      const candidate = mapValues(head, (revision, id) => ({
        ...revision,
        version: revision.version + 1,
        blob: snapshot[id] ?? revision.blob,
      }));
      pending.push({ id: shortHash(diff), run, tally, diffs: await this.compare(head, candidate) });
    }
    return pending;
  }

  /** `id` may be left out if only one change waits. */
  approve(id?: string, options: OrderOptions = {}): Promise<LedgerRecord> {
    return this.review('approve', id, options);
  }

  reject(id?: string, options: OrderOptions = {}): Promise<LedgerRecord> {
    return this.review('reject', id, options);
  }

  /**
   * Makes a version stable without a test, by default `dev`: all of its artifacts in one record. A decision policy
   * takes the `receipt` of its benchmark, which also names it.
   */
  async promote(ref?: string, options: OrderOptions & { receipt?: string } = {}): Promise<LedgerRecord> {
    const { receipt } = options;
    const head =
      ref === undefined && receipt !== undefined ? {} : await resolveRef(this.ledger, ref ?? 'dev');
    return giveOrder(this.environment, this.ledger, { action: 'promote', head, receipt }, options);
  }

  /** Takes the latest promotion back, in `stable` and in `dev`. Called again, it takes back the one before. */
  rollback(options: OrderOptions = {}): Promise<LedgerRecord> {
    return giveOrder(this.environment, this.ledger, { action: 'rollback' }, options);
  }

  /** Checks the ledger, and the records of the library's runs. */
  async verify(): Promise<Verification> {
    const { archive } = this.environment;
    const { problems, ...figures } = await verifyLedger(this.ledger);
    for (const { id, settings } of await RunRecords.allSpecs(archive, (problem) => problems.push(problem)))
      if (settings.library === this.name) problems.push(...(await new RunRecords(archive, id).problems()));
    return { ...figures, ok: problems.length === 0, problems };
  }

  private async review(action: 'approve' | 'reject', id = '', options: OrderOptions): Promise<LedgerRecord> {
    const approvals = await approvalsIn(this.ledger);
    const waiting = [...new Set(approvals.map(({ diff }) => diff))];
    const matching = waiting.filter((each) => each.startsWith(id));
    const chosen = approvals.find(({ diff }) => matching.length === 1 && diff === matching[0]);
    if (chosen) {
      const { diff, run, artifacts } = chosen;
      return giveOrder(this.environment, this.ledger, { action, diff, run, artifacts }, options);
    }
    throw new InputError(
      waiting.length === 0
        ? `no change in library ${this.name} waits for approval`
        : `name one of the changes that wait: ${waiting.map(shortHash).join(', ')}`,
    );
  }

  private async lastStableUnlike(head: Head): Promise<Head> {
    let found = head;
    for await (const { state } of this.ledger.history()) {
      if (Object.keys(state.stable).length > 0 && !sameContent(state.stable, head)) found = state.stable;
    }
    return found;
  }
}
