import type { Repeatability } from './determinism';

export interface ScreenScore {
  wins: number;
  losses: number;
  pairs: number;
}

/** It is passed with `netWins` more wins than losses within `mostPairs`, or by winning the first `straightWins`. */
export interface Screen {
  mostPairs: number;
  netWins: number;
  straightWins?: number;
}

export const SCREENS: Record<Repeatability, Screen> = {
  deterministic: { mostPairs: 1, netWins: 1 },
  unknown: { mostPairs: 5, netWins: 3, straightWins: 2 },
  noisy: { mostPairs: 5, netWins: 3 },
};

/** The most rollouts that one screen can take. */
export function screenCalls(repeatability: Repeatability): number {
  return 2 * SCREENS[repeatability].mostPairs;
}

/** A rollout, a proposal and the shortest screen that passes. */
export function fewestCallsForCard(repeatability: Repeatability): number {
  const { netWins, straightWins = netWins } = SCREENS[repeatability];
  return 2 + 2 * straightWins;
}

/** Stops as soon as the outcome is certain. */
export function screenOutcome(
  score: ScreenScore,
  { mostPairs, netWins, straightWins }: Screen,
): 'pass' | 'fail' | 'continue' {
  const net = score.wins - score.losses;
  if (net >= netWins || (net === straightWins && net === score.pairs)) return 'pass';
  return net + (mostPairs - score.pairs) < netWins ? 'fail' : 'continue';
}
