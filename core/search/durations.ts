import { plus } from '../budget/usage';

/** The sums of a least-squares line from the length of a task's input to the time that its rollout takes. */
export interface Durations {
  count: number;
  chars: number;
  ms: number;
  charsSquared: number;
  charsTimesMs: number;
}

export const NO_DURATIONS: Durations = { count: 0, chars: 0, ms: 0, charsSquared: 0, charsTimesMs: 0 };

export function learnDuration(known: Durations, chars: number, ms: number): Durations {
  return plus(known, { count: 1, chars, ms, charsSquared: chars ** 2, charsTimesMs: chars * ms });
}

/** Zero until there is something to go by. */
export function msPerChar({ count, chars, ms, charsSquared, charsTimesMs }: Durations): number {
  const spread = count * charsSquared - chars ** 2;
  return count < 3 || spread <= 0 ? 0 : (count * charsTimesMs - chars * ms) / spread;
}
