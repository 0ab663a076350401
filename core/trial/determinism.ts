/** What repeated rollouts of one snapshot on one task have shown. */
export interface Repeats {
  agreeingPasses: number;
  agreeingFailures: number;
  disagreements: number;
}

export const NO_REPEATS: Repeats = { agreeingPasses: 0, agreeingFailures: 0, disagreements: 0 };

const REPEATS_NEEDED = 24;
/** An agent that always fails, or always passes, agrees with itself whether or not it is deterministic. */
const OF_EACH_KIND = 6;

/** Counts the repeats among scores of one snapshot on one task. A partial score is both pass and failure. */
export function repeatsAmong([first, ...rest]: readonly number[]): Repeats {
  const agreeing = rest.filter((score) => score === first).length;
  return {
    agreeingPasses: first === 0 ? 0 : agreeing,
    agreeingFailures: first === 1 ? 0 : agreeing,
    disagreements: rest.length - agreeing,
  };
}

export function isDeterministic({ agreeingPasses, agreeingFailures, disagreements }: Repeats): boolean {
  return (
    disagreements === 0 &&
    Math.min(agreeingPasses, agreeingFailures) >= OF_EACH_KIND &&
    agreeingPasses + agreeingFailures >= REPEATS_NEEDED
  );
}

export type Repeatability = 'deterministic' | 'unknown' | 'noisy';

export function repeatabilityOf(repeats: Repeats): Repeatability {
  return repeats.disagreements > 0 ? 'noisy' : isDeterministic(repeats) ? 'deterministic' : 'unknown';
}
