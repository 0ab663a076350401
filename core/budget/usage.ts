export interface Usage {
  /** Rollouts, proposals, model merges and reviews: each once, whatever its turns or retries. */
  calls: number;
  rollouts: number;
  proposals: number;
  /** Everything sent to a model or hook, failures included. */
  requests: number;
  tokens: number;
  usd: number;
  cacheHits: number;
}

/** What one request costs, or may cost. */
export interface Cost {
  tokens: number;
  usd: number;
}

export const NO_COST: Cost = { tokens: 0, usd: 0 };
export const NO_USAGE: Usage = { calls: 0, rollouts: 0, proposals: 0, requests: 0, ...NO_COST, cacheHits: 0 };

/** Combines two records of numbers, over the keys of the first. */
export function zip<T extends Record<keyof T, number>>(
  a: T,
  b: T,
  combine: (a: number, b: number) => number,
): T {
  const result: Record<keyof T, number> = { ...a };
  for (const key in a) result[key] = combine(a[key], b[key]);
  return result as T;
}

export function plus<T extends Record<keyof T, number>>(first: T, ...rest: T[]): T {
  return rest.reduce((total, next) => zip(total, next, (a, b) => a + b), first);
}

/** Never below zero. */
export function minus<T extends Record<keyof T, number>>(first: T, ...rest: T[]): T {
  return rest.reduce((left, next) => zip(left, next, (a, b) => Math.max(0, a - b)), first);
}

export function least<T extends Record<keyof T, number>>(a: T, b: T): T {
  return zip(a, b, Math.min);
}

export function most<T extends Record<keyof T, number>>(a: T, b: T): T {
  return zip(a, b, Math.max);
}

export function times<T extends Record<keyof T, number>>(a: T, factor: number): T {
  return zip(a, a, (value) => value * factor);
}
