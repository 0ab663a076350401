// Evidence that an edit fixes a slice of the tasks outright. Its mean effect is small, so the regression is slow to see it.
// But on a task of the slice it stands out: the variants that have it pass, and the others fail.
import { sum } from '../../core/collections';
import type { Factor } from './experiment';
import type { Rows, Term } from './regression';

export interface Clues {
  /** For each factor, on each task that counts for it: how much likelier the scores are if it fixes that task. */
  ratios: number[][];
  /** For each task: how much more rollouts of it could tell, since it points to an edit that is still in doubt. */
  leads: Map<number, number>;
}

interface Tally {
  passes: number;
  count: number;
}

/** A task's chance of passing is near one of these. */
const LEVELS = [0.05, 0.275, 0.5, 0.725, 0.95];
/** To fix a task is to lift it by two levels or more, and most often to the top. */
const LIFTS = [
  ...[0, 1, 2].map((from) => ({ from, to: 4, chance: 1 / 4 })),
  ...[0, 1].map((from) => ({ from, to: 3, chance: 1 / 12 })),
  { from: 0, to: 2, chance: 1 / 12 },
];
/** No edit is ruled out as the cause of a task's scores, and none is taken for granted. */
const PRIOR = { least: 0.003, most: 0.9 };

/** `slice` is the share of the tasks that such an edit is expected to fix. Terms beyond the factors are others' changes. */
export function cluesIn(
  rows: ReadonlyMap<number, Rows>,
  terms: readonly Term[],
  factors: readonly Factor[],
  slice: number,
): Clues {
  const clues: Clues = { ratios: factors.map(() => []), leads: new Map() };
  for (const [task, each] of rows) {
    const suspects = ratiosOn(each, terms).map(({ index, ratio }) => {
      const { card, good = 1, fixes = 1 } = factors[index] ?? {};
      const prior = Math.min(
        PRIOR.most,
        Math.max(PRIOR.least, card?.task === task ? fixes : good * fixes * slice),
      );
      return { index, ratio, good, odds: prior / (1 - prior) };
    });
    const explained = 1 + sum(suspects.map(({ odds, ratio }) => odds * ratio));
    const expected = 1 + sum(suspects.map(({ odds }) => odds));
    let lead = 0;
    for (const { index, ratio, good, odds } of suspects) {
      if (terms[index]?.seen.includes(task)) continue;
      // It is weighed against all the other explanations, so that an edit which only stood by gets no credit.
      const relative = (ratio * (expected - odds)) / Math.max(1, explained - odds * ratio);
      const chance = (odds * relative) / (1 + odds * relative);
      clues.ratios[index]?.push(relative);
      if (terms[index]?.isMeasured) lead += (chance * (1 - chance)) ** 2 * (1 - good);
    }
    clues.leads.set(task, lead);
  }
  return clues;
}

/** For each term that varies on a task: how much likelier its scores are if that term fixes it than if nothing does. */
function ratiosOn(
  { scores, terms: differing, variants }: Rows,
  terms: readonly Term[],
): { index: number; ratio: number }[] {
  const all: Tally = { passes: 0, count: 0 };
  const switched = new Map<number, Tally>();
  for (const [row, score] of scores.entries()) {
    // At temperature 0, the same text again tells nothing new.
    if (variants.indexOf(variants[row] ?? 0) < row) continue;
    for (const index of differing[row] ?? []) {
      const { passes = 0, count = 0 } = switched.get(index) ?? {};
      switched.set(index, { passes: passes + score, count: count + 1 });
    }
    all.passes += score;
    all.count++;
  }
  const unmoved = sum(likelihoodsOf(all)) / LEVELS.length;
  return [...switched]
    .filter(([, { count }]) => count < all.count)
    .map(([index, tally]) => {
      const rest = { passes: all.passes - tally.passes, count: all.count - tally.count };
      const [having = [], lacking = []] = (terms[index]?.sign === 1 ? [tally, rest] : [rest, tally]).map(
        likelihoodsOf,
      );
      const lifted = sum(
        LIFTS.map(({ from, to, chance }) => chance * (lacking[from] ?? 0) * (having[to] ?? 0)),
      );
      return { index, ratio: lifted / unmoved };
    });
}

function likelihoodsOf({ passes, count }: Tally): number[] {
  return LEVELS.map((level) => level ** passes * (1 - level) ** (count - passes));
}
