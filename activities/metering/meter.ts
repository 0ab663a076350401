import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from 'es-toolkit/function';
import type { CallKind } from '../../core/budget/cost-model';
import type { Halt, Receipt, Terms } from '../../core/budget/metering';
import { covers, resourcesOf } from '../../core/budget/resources';
import { most, NO_COST, NO_USAGE, plus, times, type Cost } from '../../core/budget/usage';
import { OutageError, RateLimitError } from '../../core/errors';
import { runOfPayer, type Hash } from '../../core/names';
import type { RateLimits } from '../../infra/fleet/rate-limits';
import { metrics } from '../../infra/metrics/metrics';
import { journalKey, usageOf, type Bill, type CallName, type JournalEntry } from '../../infra/runs/journal';
import type { Archive } from '../../infra/store/archive';
import { KindAccount } from './kind-account';

export interface Charge {
  /** The rollout or proposal that the request belongs to, and its name within it. */
  id: Hash;
  part: string;
  /** Set on a call's first request, which is the one that counts against `budget.calls`. */
  opens?: CallName;
  /** The most that it can cost; undefined for a hook that hasn't said. */
  most: Cost | undefined;
  /** It repeats a request whose reply was of no use. */
  again?: boolean;
  /** Whose fixed rate limit it counts against. */
  provider?: string;
  /** Equal for requests that one limit refuses together. */
  endpoint?: string;
  /** A command is waiting for it, and would have to start over if the step handed its slot back. */
  midProcess?: boolean;
}

export interface Interruptions {
  /** Fires when a request in flight should be abandoned. */
  signal: AbortSignal;
  /** No new request should begin. */
  mustYield(): boolean;
}

/** Ends a step early. What it has paid for is in the journal. */
export class HaltError extends Error {
  constructor(readonly halt: Halt) {
    super(halt.kind);
  }
}

/** Within a call, a step hands its slot back only after this long. It is re-queued, and goes on from its journal. */
const STRAGGLER_MS = 30_000;
/** Longer waits are the workflow's, whose timers outlive a worker. */
const BRIEF_RETRIES_MS = 1000;
const MID_PROCESS_RETRIES_MS = 10_000;
/** A hook that declares no maximum is assumed to cost at most this many times its dearest call so far. */
const HOOK_HEADROOM = 2;

/** Stands between a step and everything that costs money: it replays, reserves, retries and journals. */
export class Meter {
  private readonly bills = new Map<Hash, Map<string, Bill>>();
  /** The calls whose latest entry came from the journal. */
  private readonly replayed = new Set<Hash>();
  private readonly hits = new Set<Hash>();
  private readonly startedAt = Date.now();
  private readonly proposals = new Set<Hash>();
  private readonly kinds = { rollout: new KindAccount(), proposal: new KindAccount() };
  freshRequests = 0;
  private spent = NO_USAGE;
  private failedRequests = 0;
  private advanced = false;
  /** How often a request has had to wait, for an outage or for a rate limit. */
  retries = 0;

  constructor(
    private readonly archive: Archive,
    readonly terms: Terms,
    readonly interruptions: Interruptions,
    private readonly rateLimits: RateLimits,
  ) {}

  /**
   * The journal's reply if it has one. Otherwise `request` is made, and its reply stored before it is used.
   * A reply that `goesIntoSummary` is left for the caller to `store` with its score, at once.
   */
  async pay<T>(
    charge: Charge,
    request: (signal: AbortSignal) => Promise<{ value: T; cost: Cost }>,
    goesIntoSummary?: (value: T) => boolean,
  ): Promise<{ value: T; fresh: boolean }> {
    if (charge.opens && charge.opens !== 'rollout') this.proposals.add(charge.id);
    const key = journalKey(charge.id, charge.part);
    const stored = await this.archive.read<JournalEntry<T>>(key);
    const mark = this.noteReplay(charge.id, stored);
    const sent = stored ?? { ...mark, ...(await this.send(charge, request)) };
    const entry = stored || goesIntoSummary?.(sent.value) ? sent : await this.store(key, sent);
    if (stored && charge.part.startsWith('turn-')) metrics.resumedTurns.inc();
    const { payer, cost, requests, resumed } = entry;
    this.record(charge.id, { part: charge.part, opens: charge.opens, payer, cost, requests, resumed });
    if (charge.most === undefined) this.accountOf(charge.id).raisePeak(times(cost, HOOK_HEADROOM));
    return { value: entry.value, fresh: stored === undefined };
  }

  /** Accounts for a reply that is in the journal. False if there is none. */
  async recall({ id, part }: Pick<Charge, 'id' | 'part'>): Promise<boolean> {
    const stored = await this.archive.read<JournalEntry<unknown>>(journalKey(id, part));
    if (stored) this.record(id, { part, payer: stored.payer, cost: stored.cost, requests: stored.requests });
    return stored !== undefined;
  }

  /** Journals work that costs no money, such as a turn's tool calls, so that all attempts go on from one result. */
  async once<T>(
    { id, part }: Pick<Charge, 'id' | 'part'>,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const key = journalKey(id, part);
    const stored = await this.archive.read<JournalEntry<T>>(key);
    const mark = this.noteReplay(id, stored);
    if (stored) return stored.value;
    this.yieldIfDue(STRAGGLER_MS);
    const began = Date.now();
    const value = await work(this.interruptions.signal);
    this.accountOf(id).time(0, Date.now() - began);
    return (await this.store(key, { ...mark, payer: this.terms.payer, cost: NO_COST, requests: 0, value }))
      .value;
  }

  billsOf(id: Hash): Bill[] {
    return [...(this.bills.get(id)?.values() ?? [])];
  }

  /** Accounts for a finished rollout: this step's own from an earlier attempt, or else a cache hit. */
  adopt(id: Hash, bills: readonly Bill[]): void {
    for (const bill of bills) this.record(id, bill);
    if (bills.some((bill) => bill.payer === this.terms.payer)) return;
    this.hits.add(id);
    metrics.cacheHits.inc();
  }

  yieldIfDue(sliceMs = this.terms.sliceMs): void {
    const overdue = this.freshRequests > 0 && Date.now() - this.startedAt > sliceMs;
    if (overdue || this.interruptions.mustYield()) throw new HaltError({ kind: 'yield' });
  }

  receipt(halt?: Halt): Receipt {
    const { failedRequests, kinds } = this;
    return {
      usage: { ...this.spent, cacheHits: this.hits.size },
      failedRequests,

      advanced: this.advanced,
      costs: { rollout: kinds.rollout.estimate(), proposal: kinds.proposal.estimate() },
      halt,
    };
  }

  /** The first new entry after replayed ones is where a call was resumed. */
  private noteReplay(id: Hash, stored: object | undefined): { resumed?: true } {
    if (stored) this.replayed.add(id);
    return !stored && this.replayed.delete(id) ? { resumed: true } : {};
  }

  private record(id: Hash, bill: Bill): void {
    const bills = this.bills.get(id) ?? new Map<string, Bill>();
    if (bills.has(bill.part)) return;
    this.bills.set(id, bills.set(bill.part, bill));
    if (bill.payer !== this.terms.payer) return;
    this.spent = plus(this.spent, usageOf(bill));
    this.accountOf(id).charge(usageOf(bill));
  }

  private kindOf(id: Hash): CallKind {
    return this.proposals.has(id) ? 'proposal' : 'rollout';
  }

  private accountOf(id: Hash): KindAccount {
    return this.kinds[this.kindOf(id)];
  }

  private reserve(charge: Charge): void {
    const { allowance, metered, hookReserves } = this.terms;
    const kind = this.kindOf(charge.id);
    const account = this.accountOf(charge.id);
    const needs = {
      calls: charge.opens ? 1 : 0,
      ...(charge.most ?? most(hookReserves[kind] ?? NO_COST, account.peak ?? NO_COST)),
    };
    if (charge.most) account.raisePeak(charge.most);
    // Nothing can be reserved for a hook whose price is not known, so it needs a dispatch of its own, alone.
    const isUnpriced =
      (metered.tokens || metered.usd) && !charge.most && !hookReserves[kind] && kind !== this.terms.kind;
    if (isUnpriced || !covers({ ...allowance, slots: 0 }, resourcesOf(plus(needs, this.spent), metered)))
      throw new HaltError({ kind: 'short', needs, of: kind });
  }

  private async send<T>(
    charge: Charge,
    request: (signal: AbortSignal) => Promise<{ value: T; cost: Cost }>,
  ): Promise<JournalEntry<T>> {
    const sliceMs = charge.midProcess ? Infinity : charge.opens ? this.terms.sliceMs : STRAGGLER_MS;
    this.yieldIfDue(sliceMs);
    this.reserve(charge);
    for (let failures = 0, waited = 0; ; failures++) {
      const onRefusal = await this.awaitTurn(charge, sliceMs);
      const began = Date.now();
      try {
        const { value, cost } = await request(this.interruptions.signal);
        this.freshRequests++;
        this.accountOf(charge.id).time(
          charge.opens ? 1 : 0,
          charge.midProcess ? 0 : Math.max(1, Date.now() - began),
        );
        this.failedRequests -= failures;
        if (charge.opens) metrics.calls.inc({ kind: charge.opens });
        metrics.tokens.inc(cost.tokens);
        metrics.cost.inc(cost.usd);
        this.advanced ||= !charge.again;
        return { payer: this.terms.payer, cost, requests: failures + 1, value };
      } catch (error) {
        if (error instanceof HaltError) throw error;
        this.failedRequests++;
        metrics.requestFailures.inc();
        if (!(error instanceof OutageError)) throw error;
        if (error instanceof RateLimitError) onRefusal(error.retryAfterMs);
        const wait = Math.max(error.retryAfterMs ?? 0, 50 * 2 ** failures * (0.5 + Math.random()));
        const patience = charge.midProcess ? MID_PROCESS_RETRIES_MS : BRIEF_RETRIES_MS;
        waited += wait + (charge.midProcess ? Date.now() - began : 0);
        if (waited > patience || this.interruptions.mustYield()) throw error;
        this.retries++;
        await sleep(wait);
      }
    }
  }

  /** Gives what to call if the request is refused as too fast. A step that waits too long hands its slot back. */
  private async awaitTurn(
    { provider, endpoint, midProcess }: Charge,
    sliceMs: number,
  ): Promise<(retryAfterMs: number | undefined) => void> {
    const { interruptions, rateLimits, terms } = this;
    const began = Date.now();
    const pacer = endpoint === undefined ? undefined : rateLimits.pacerOf(endpoint);
    const givesUp = (): boolean =>
      interruptions.signal.aborted ||
      (!midProcess && (interruptions.mustYield() || Date.now() - began > sliceMs));
    const turn = await pacer?.awaitTurn(runOfPayer(terms.payer), givesUp);
    if (pacer && !turn) throw new HaltError({ kind: 'yield' });
    if (provider !== undefined) await rateLimits.awaitTurn(provider, interruptions.signal);
    if (Date.now() - began > BRIEF_RETRIES_MS) this.retries++;
    return (retryAfterMs) => turn && pacer?.refused(turn, retryAfterMs);
  }

  /** The reply exists nowhere else, so this waits for the store as long as the worker lives. */
  store<T>(key: string, entry: T): Promise<T> {
    return retry(() => this.archive.createOrAdopt(key, entry), {
      delay: 500,
      shouldRetry: (error) => error instanceof OutageError && !this.interruptions.signal.aborted,
    });
  }
}
