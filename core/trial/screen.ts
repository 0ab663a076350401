export interface ScreenScore {
  wins: number;
  losses: number;
  pairs: number;
}

const MOST_PAIRS = 5;
const NET_WINS_NEEDED = 3;

/** The most rollouts that one screen can take. */
export function screenCalls(deterministic: boolean): number {
  return deterministic ? 2 : 2 * MOST_PAIRS;
}

/** Stops as soon as the outcome is certain. A deterministic agent needs one pair. */
export function screenOutcome(score: ScreenScore, deterministic: boolean): 'pass' | 'fail' | 'continue' {
  const [most, needed] = deterministic ? [1, 1] : [MOST_PAIRS, NET_WINS_NEEDED];
  const net = score.wins - score.losses;
  if (net >= needed) return 'pass';
  return net + (most - score.pairs) < needed ? 'fail' : 'continue';
}
