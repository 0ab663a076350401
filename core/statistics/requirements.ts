// What a regression check may ask of a comparison.
import { counted } from '../text';

export const REQUIREMENTS = ['no-worse', 'none-broken', 'better'] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

export const COMPARISON_ALPHA = 0.05;
/** On a few tasks even a large loss may be within chance, and must not pass for that. */
export const DEFAULT_TOLERANCE = 0.05;

interface Compared {
  gain: number;
  p: number;
  pWorse: number;
  broken: readonly unknown[];
  complete: boolean;
}

/** Why the second side fails the requirement, if it does. */
export function shortfall(
  { gain, p, pWorse, broken, complete }: Compared,
  requirement: Requirement,
  tolerance?: number,
): string | undefined {
  if (!complete) return 'the budget ended before every task was scored';
  if (requirement === 'better') return p <= COMPARISON_ALPHA ? undefined : 'it shows no gain beyond chance';
  if (requirement === 'none-broken')
    return broken.length === 0 ? undefined : `it breaks ${counted(broken.length, 'task')}`;
  const allowed = tolerance ?? DEFAULT_TOLERANCE;
  if (gain < -allowed - 1e-9) return `it loses ${(-gain).toFixed(3)}, which is more than ${allowed}`;
  return tolerance === undefined && pWorse <= COMPARISON_ALPHA ? 'it is worse beyond chance' : undefined;
}
