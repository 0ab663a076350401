import { contestedSlots, type Diff } from '../artifacts/diff';

export interface Contender {
  diff: Diff;
  gain: number;
}

/** Best first. Contenders are given oldest first, and on `score` a tie goes to the older. */
export function rankContenders<T extends Contender>(
  policy: 'score' | 'newest',
  contenders: readonly T[],
): T[] {
  return policy === 'newest' ? [...contenders].reverse() : [...contenders].sort((a, b) => b.gain - a.gain);
}

export interface Resolution<T> {
  /** No two of these give one key different values. */
  winners: T[];
  /** Each with the best-ranked winner that it contradicts. */
  losers: { loser: T; to: T }[];
}

export function resolveConflicts<T extends Contender>(ranked: readonly T[]): Resolution<T> {
  const resolution: Resolution<T> = { winners: [], losers: [] };
  for (const contender of ranked) {
    const to = resolution.winners.find((winner) => contestedSlots(winner.diff, contender.diff).length > 0);
    if (to) resolution.losers.push({ loser: contender, to });
    else resolution.winners.push(contender);
  }
  return resolution;
}
