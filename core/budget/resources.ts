import type { Budget } from '../config/schema';
import type { Cost } from './usage';

export interface Spend extends Cost {
  calls: number;
}

/** What a lease is made of. Slots come back; the rest is spent. */
export interface Resources extends Spend {
  slots: number;
}

export const NOTHING: Resources = { slots: 0, calls: 0, tokens: 0, usd: 0 };

/** Stands in for a missing limit, since JSON has no infinity. */
export const UNLIMITED = 1e12;

/** Sums of dollars round; a difference this small is none. */
const DUST = 1e-11;

export type Metered = Record<keyof Cost, boolean>;

export function meteredBy(budget: Budget): Metered {
  return { tokens: budget.tokens !== undefined, usd: budget.usd !== undefined };
}

/** Tokens and dollars are leased only where the budget limits them. */
export function resourcesOf(spend: Spend, metered: Metered, slots = 0): Resources {
  return {
    slots,
    calls: spend.calls,
    tokens: metered.tokens ? spend.tokens : 0,
    usd: metered.usd ? spend.usd : 0,
  };
}

export function covers(have: Spend & { slots?: number }, need: Spend & { slots?: number }): boolean {
  return (['slots', 'calls', 'tokens', 'usd'] as const).every(
    (key) => (have[key] ?? 0) + DUST >= (need[key] ?? 0),
  );
}

export function isNothing(resources: Resources): boolean {
  return covers(NOTHING, resources);
}
