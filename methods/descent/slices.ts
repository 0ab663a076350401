// Evidence that an edit fixes a slice of the tasks outright. Its mean effect is small, so the regression is slow to see it.
// But on a task of the slice it stands out: the variants that have it pass, and the others fail.
import { sum } from 'es-toolkit/math';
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

// Inside a workflow's sandbox, looking a global up costs more than the arithmetic around it.
const { exp, log, max, min } = Math;

/** A task's chance of passing is near one of these. */
const LEVELS = [0.05, 0.275, 0.5, 0.725, 0.95];
const LOGS = LEVELS.map((level) => ({ pass: log(level), fail: log(1 - level) }));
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
      const prior = min(PRIOR.most, max(PRIOR.least, card?.task === task ? fixes : good * fixes * slice));
      return { index, ratio, good, odds: prior / (1 - prior) };
    });
    const explained = 1 + sum(suspects.map(({ odds, ratio }) => odds * ratio));
    const expected = 1 + sum(suspects.map(({ odds }) => odds));
    let lead = 0;
    for (const { index, ratio, good, odds } of suspects) {
      if (terms[index]?.seen.includes(task)) continue;
      // It is weighed against all the other explanations, so that an edit which only stood by gets no credit.
      const relative = (ratio * (expected - odds)) / max(1, explained - odds * ratio);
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
  const switched: (Tally | undefined)[] = [];
  for (const [row, score] of scores.entries()) {
    // At temperature 0, the same text again tells nothing new.
    if (variants.indexOf(variants[row] ?? 0) < row) continue;
    for (const tally of [
      all,
      ...(differing[row] ?? []).map((index) => (switched[index] ??= { passes: 0, count: 0 })),
    ]) {
      tally.passes += score;
      tally.count++;
    }
  }
  const unmoved = sum(likelihoodsOf(all)) / LEVELS.length;
  const ratios: ReturnType<typeof ratiosOn> = [];
  switched.forEach((tally, index) => {
    if (tally === undefined || tally.count === all.count) return;
    const rest = { passes: all.passes - tally.passes, count: all.count - tally.count };
    const isAdded = terms[index]?.sign === 1;
    const [having, lacking] = [likelihoodsOf(isAdded ? tally : rest), likelihoodsOf(isAdded ? rest : tally)];
    let lifted = 0;
    for (const { from, to, chance } of LIFTS) lifted += chance * (lacking[from] ?? 0) * (having[to] ?? 0);
    ratios.push({ index, ratio: lifted / unmoved });
  });
  return ratios;
}

function likelihoodsOf({ passes, count }: Tally): number[] {
  return LOGS.map(({ pass, fail }) => exp(passes * pass + (count - passes) * fail));
}
