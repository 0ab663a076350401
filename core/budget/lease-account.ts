// The child's side of the lease protocol: a child workflow shares its lease among its own steps.
import { required } from '../errors';
import { learn, type CallKind, type CostModel } from './cost-model';
import type { Directive, Grant, LeaseReport, Trouble } from './lease-book';
import type { Receipt } from './metering';
import {
  covers,
  isNothing,
  NOTHING,
  resourcesOf,
  UNLIMITED,
  type Metered,
  type Resources,
  type Spend,
} from './resources';
import { least, minus, most, NO_COST, NO_USAGE, plus, times, type Cost, type Usage } from './usage';

export interface AccountState {
  granted: Resources;
  target: Resources;
  directive: Directive;
  resumes: number;
  metered: Metered;
  grantsSeen: number;
  usage: Usage;
  costs: CostModel;
  /** Holds every step back until the run is resumed. */
  trouble?: Trouble;
  lastReport?: LeaseReport;
  /** Reserved on top for each step. A command that runs short must start over, so it gets a generous share. */
  headroom?: Cost;
}

/** A step's wish for one slot and the budget for some calls. */
export interface Claim {
  kind: CallKind;
  calls: number;
  fewestCalls?: number;
  /** Lower goes first. */
  rank: number;
  /** The least that lets the step go on, if it has said. */
  needs?: Spend;
  /** What it has spent so far. One that ran short asks for as much again, since a command has to start over. */
  spent?: Cost;
}

export type Waiting = Claim & { answer: (reserved: Resources | undefined) => void };

/** Asking ahead for this many times the present need keeps steps from waiting on the owner. */
const PREFETCH = 2.5;

export function openAccount(costs: CostModel, first: Grant): AccountState {
  const { add, number, ...terms } = first;
  return { ...terms, granted: add, grantsSeen: number, usage: NO_USAGE, costs };
}

export class LeaseAccount {
  private readonly waiting: Waiting[] = [];
  private readonly inFlight = new Map<Claim, Resources>();

  /** Steps that wait for a worker to appear. */
  stranded = 0;
  /**
   * A search ranks last, so what it holds is taken back when a trial wants it. While it sets this, it asks for this many
   * slots and all the budget, and so begins its steps without waiting for a grant.
   */
  standingSlots = 0;
  /** Workflows look at their conditions far more often than the account changes. */
  private totals: { busy?: Resources; wanted?: Resources } = {};

  constructor(readonly state: AccountState) {}

  get isIdle(): boolean {
    return this.inFlight.size === 0;
  }

  get ended(): boolean {
    return this.state.directive === 'stop' || this.state.directive === 'cancel';
  }

  private get isBlocked(): boolean {
    return this.state.directive !== 'run' || this.state.trouble !== undefined;
  }

  /** False for a grant that has been received before. */
  receive({ add, number, ...terms }: Grant): boolean {
    const { state } = this;
    if (number <= state.grantsSeen) return false;
    this.totals = {};
    Object.assign(state, terms, { granted: plus(state.granted, add), grantsSeen: number });
    if (state.trouble && state.trouble.resumes < state.resumes) delete state.trouble;
    return true;
  }

  /** `admit` answers with what was reserved, or with undefined once the lease has ended. */
  request(claim: Waiting): void {
    this.totals = {};
    this.waiting.push(claim);
    this.waiting.sort((a, b) => a.rank - b.rank);
  }

  /** Frees a claim's slot and charges what it spent. */
  settle(claim: Claim, spent: Usage, receipt?: Receipt): void {
    this.totals = {};
    this.inFlight.delete(claim);
    this.state.usage = plus(this.state.usage, spent);
    if (receipt) this.state.costs = learn(this.state.costs, receipt.costs);
  }

  raise(kind: Trouble['kind'], reason: string): void {
    if (this.state.trouble === undefined || kind === 'fail') {
      this.state.trouble = { kind, reason, resumes: this.state.resumes };
    }
  }

  canAdmit(): boolean {
    const next = this.waiting[0];
    return (
      next !== undefined && (this.ended || (this.mayRun(next) && covers(this.free(), this.minimum(next))))
    );
  }

  admit(): void {
    while (this.canAdmit()) {
      const claim = required(this.waiting.shift(), 'claim');
      const reserved = this.ended ? undefined : least(this.desired(claim), this.free());
      this.totals = {};
      if (reserved) this.inFlight.set(claim, reserved);
      claim.answer(reserved);
    }
  }

  /** Whether the owner is missing something that it needs in order to act. */
  hasUrgentNews(): boolean {
    const { lastReport: last, trouble } = this.state;
    const now = this.draftReport();
    if (last === undefined || !isNothing(now.returned) || now.ask.slots > last.ask.slots) return true;
    if (trouble?.reason !== last.trouble?.reason || trouble?.resumes !== last.trouble?.resumes) return true;
    if (now.starved !== last.starved || now.stranded !== last.stranded) return true;
    // Pausing, stopping and flushing all wait for a child to have seen every grant and come to rest.
    const atRest = now.idle && (now.stranded || now.starved || now.ask.slots === 0);
    if (atRest && (!last.idle || now.grantsSeen !== last.grantsSeen || last.ask.slots > now.ask.slots))
      return true;
    const soon = plus(this.spent(), times(this.demand(), 1.4));
    return !covers(last.ask, { ...soon, slots: 0 });
  }

  /** What is reported as returned is no longer this account's. */
  takeReport(): LeaseReport {
    const report = this.draftReport();
    this.state.granted = minus(this.state.granted, report.returned);
    this.state.lastReport = report;
    return report;
  }

  private draftReport(): LeaseReport {
    const { granted, target, grantsSeen, usage, costs, trouble } = this.state;
    const spent = this.spent();
    const demand = this.demand();
    const next = this.waiting[0];
    const needed = plus(spent, {
      ...times(demand, PREFETCH),
      calls: Math.ceil(demand.calls * PREFETCH),
      slots: demand.slots,
    });
    const everything = { calls: UNLIMITED, tokens: UNLIMITED, usd: UNLIMITED };
    const ask =
      this.standingSlots > 0 && !this.isBlocked
        ? resourcesOf(everything, this.state.metered, Math.max(this.standingSlots, demand.slots))
        : needed;
    const keep = most(plus(spent, this.busy()), { ...target, slots: Math.min(target.slots, ask.slots) });
    const idle = this.inFlight.size === 0;
    const starved =
      idle &&
      next !== undefined &&
      this.mayRun(next) &&
      !covers({ ...this.free(), slots: 1 }, this.minimum(next));
    return {
      grantsSeen,
      usage,
      returned: minus(granted, keep),
      ask,
      idle,
      starved,
      stranded: this.stranded > 0,
      costs,
      trouble,
    };
  }

  private mayRun(claim: Claim): boolean {
    const { directive, trouble, metered, costs } = this.state;
    if (directive !== 'run' || trouble) return false;
    // Until a call of this kind has shown its price, nothing can be reserved for it, so it goes alone.
    const unpriced = (metered.tokens || metered.usd) && costs[claim.kind] === undefined;
    return !unpriced || this.inFlight.size === 0;
  }

  private spent(): Resources {
    return resourcesOf(this.state.usage, this.state.metered);
  }

  private busy(): Resources {
    return (this.totals.busy ??= plus(NOTHING, ...this.inFlight.values()));
  }

  private free(): Resources {
    return minus(least(this.state.granted, this.state.target), this.spent(), this.busy());
  }

  private demand(): Resources {
    if (this.isBlocked) return this.busy();
    return (this.totals.wanted ??= plus(this.busy(), ...this.waiting.map((claim) => this.desired(claim))));
  }

  private minimum(claim: Claim): Resources {
    const peak = this.state.costs[claim.kind]?.peak ?? NO_COST;
    return resourcesOf(
      claim.needs ?? { calls: claim.fewestCalls ?? Math.min(1, claim.calls), ...peak },
      this.state.metered,
      1,
    );
  }

  private desired(claim: Claim): Resources {
    const { metered, costs, headroom = NO_COST } = this.state;
    const estimate = costs[claim.kind];
    const { tokens, usd } = times(estimate?.mean ?? estimate?.peak ?? NO_COST, claim.calls);
    const minimum = this.minimum(claim);
    if ((metered.tokens || metered.usd) && estimate === undefined) return minimum;
    return most(
      minimum,
      resourcesOf(
        {
          calls: claim.calls,
          ...plus({ tokens, usd }, estimate?.peak ?? NO_COST, claim.spent ?? NO_COST, headroom),
        },
        metered,
        1,
      ),
    );
  }
}
