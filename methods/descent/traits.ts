// What a run has shown of its agent and its proposer. Where they allow it, the search takes short cuts.
import { sum } from 'es-toolkit/math';
import type { Experiment } from './experiment';
import type { Rows, Term } from './regression';
import type { Tuning } from './tuning';

export interface Traits {
  /** Edits that have nothing to do with a task hardly ever change its score. Programs are quiet, and models are not. */
  isQuiet: boolean;
  /** It is quiet, and no task has ever scored lower with more edits. */
  isSafe: boolean;
  /** The proposer has repeated edits for other tasks, and they fixed those. So a good one that is dropped will be back. */
  goodOnesRecur: boolean;
}

interface Fitted {
  rows: ReadonlyMap<number, Rows>;
  terms: readonly Term[];
  /** The variance that nothing explains, and the standard deviation of the scores. */
  noise: number;
  spread: number;
}

export function traitsOf(
  experiment: Experiment,
  { rows, terms, noise, spread }: Fitted,
  tuning: Tuning,
): Traits {
  // Luck costs an edit its own task about as often as it wins it, so probes that only ever win show that there is none.
  const { up, down } = experiment.flips;
  const isQuiet = noise < tuning.quiet * spread ** 2 || up > tuning.streak * (down + 2 * spread);
  experiment.hasLost ||= [...rows.values()].some((each) => showsLoss(each, terms));
  const recurring = experiment.factors.filter(({ repeats, probes }) => repeats > 0 && probes > 0);
  return {
    isQuiet,
    isSafe: isQuiet && !experiment.hasLost,
    // A program's rules are often all small and all good, and a few recur only by chance.
    goodOnesRecur: !isQuiet && sum(recurring.map(({ fixes }) => fixes)) / (recurring.length + 1) > 1 / 2,
  };
}

/** Whether a variant scored lower on this task than one that had only some of its edits. */
function showsLoss({ scores, terms: differing }: Rows, terms: readonly Term[]): boolean {
  const lacksNone = (worse: readonly number[], better: readonly number[]): boolean =>
    better.every((term) => terms[term]?.sign === -1 || worse.includes(term)) &&
    worse.every((term) => terms[term]?.sign === 1 || better.includes(term));
  return differing.some((worse, i) =>
    differing.some((better, j) => (scores[i] ?? 0) < (scores[j] ?? 0) && lacksNone(worse, better)),
  );
}
