// The owner's side of the lease protocol: `evolution` divides its budget and slots among its children.
import type { CostModel } from './cost-model';
import { covers, isNothing, NOTHING, resourcesOf, type Metered, type Resources } from './resources';
import { least, minus, most, NO_USAGE, plus, type Usage } from './usage';

/** `stop` lets steps in flight end; `cancel` aborts them. */
export type Directive = 'run' | 'pause' | 'stop' | 'cancel';

/** Budget figures count from the lease's start, so that spending needs no message to stay consistent. */
export interface Grant {
  /** From 1, so that a grant which is delivered twice counts once. */
  number: number;
  add: Resources;
  /** The most the child should keep. It hands back the rest as its steps end. */
  target: Resources;
  directive: Directive;
  /** How often the run has been resumed. It tells a child's old trouble from new. */
  resumes: number;
  metered: Metered;
}

export interface Trouble {
  kind: 'pause' | 'fail';
  reason: string;
  resumes: number;
}

export interface LeaseReport {
  grantsSeen: number;
  usage: Usage;
  returned: Resources;
  ask: Resources;
  /** No step is in flight. */
  idle: boolean;
  /** Idle, with a step waiting for budget. */
  starved: boolean;
  /** No worker takes its steps. */
  stranded: boolean;
  costs: CostModel;
  trouble?: Trouble;
}

export interface LeaseEntry {
  granted: Resources;
  usage: Usage;
  ask: Resources;
  grantsSent: number;
  grantsSeen: number;
  idle: boolean;
  starved: boolean;
  stranded?: boolean;
  lastGrant?: Grant;
}

export function openLease(ask: Resources): LeaseEntry {
  return { granted: NOTHING, usage: NO_USAGE, ask, grantsSent: 0, grantsSeen: 0, idle: true, starved: false };
}

export function recordReport(entry: LeaseEntry, report: LeaseReport): void {
  const { usage, ask, grantsSeen, idle, starved, stranded } = report;
  Object.assign(entry, {
    granted: minus(entry.granted, report.returned),
    usage,
    ask,
    grantsSeen,
    idle,
    starved,
    stranded,
  });
}

export interface Claimant {
  entry: LeaseEntry;
  directive: Directive;
  /** Budget that this child must leave for later work. */
  holdBack: Resources;
  mostSlots?: number;
  /** A trial's whole length is set aside for it, which spares a message for each step. */
  fewestCalls?: number;
}

/**
 * Divides `available` among children in order of rank, and returns the grant for each whose terms changed.
 * A target may promise what a lower rank still holds, but nothing is added until that has come back:
 * the grants never add up to more than there is.
 */
export function divide(
  claimants: readonly Claimant[],
  available: Resources,
  common: Pick<Grant, 'resumes' | 'metered'>,
): (Grant | undefined)[] {
  const spentBy = ({ entry }: Claimant): Resources => resourcesOf(entry.usage, common.metered);
  let unpromised = minus(available, ...claimants.map(spentBy));
  let ungranted = minus(available, ...claimants.map((each) => most(each.entry.granted, spentBy(each))));

  return claimants.map((claimant) => {
    const { entry, directive, holdBack, mostSlots = Infinity, fewestCalls = 0 } = claimant;
    const ask = {
      ...entry.ask,
      slots: Math.min(entry.ask.slots, mostSlots),
      calls: Math.max(entry.ask.calls, fewestCalls),
    };
    const spent = spentBy(claimant);
    const share = least(minus(ask, spent), minus(unpromised, holdBack));
    const target = plus(spent, share);
    unpromised = minus(unpromised, share);

    // Spending that no grant covered (a limit added mid-run) is made good first, at no one's cost.
    const arrears = minus(spent, entry.granted);
    const extra = least(minus(target, entry.granted, arrears), ungranted);
    ungranted = minus(ungranted, extra);

    const grant = { number: entry.grantsSent + 1, add: plus(arrears, extra), target, directive, ...common };
    if (!isNews(grant, entry)) return undefined;
    Object.assign(entry, {
      granted: plus(entry.granted, grant.add),
      grantsSent: grant.number,
      lastGrant: grant,
    });
    return grant;
  });
}

function isNews(grant: Grant, { lastGrant: last }: LeaseEntry): boolean {
  if (last === undefined || !isNothing(grant.add)) return true;
  return (
    !covers(last.target, grant.target) ||
    !covers(grant.target, last.target) ||
    last.directive !== grant.directive ||
    last.resumes !== grant.resumes ||
    last.metered.tokens !== grant.metered.tokens ||
    last.metered.usd !== grant.metered.usd
  );
}

/** The child has seen every grant and has nothing in flight. */
export function isAtRest(entry: LeaseEntry): boolean {
  return entry.idle && entry.grantsSeen === entry.grantsSent;
}

/** It has all the budget that it will get, and that isn't enough for one more call. */
export function isOutOfBudget(entry: LeaseEntry): boolean {
  const target = entry.lastGrant?.target;
  return (
    entry.starved && isAtRest(entry) && target !== undefined && covers(entry.granted, { ...target, slots: 0 })
  );
}
