// Rows that the result must pass. They are training tasks, so a failure prompts an edit; and the head is checked on all of them.
import { ageOf } from '../../core/artifacts/artifact';
import { range } from '../../core/collections';
import type { TaskResult } from '../../core/search/search';
import { variantOf } from './design';
import { factorsThatAre, type Factor } from './experiment';
import { scoresOf, type Awaiter } from './scores';
import type { Study } from './study';

/** Midway, the checks take at most one part in this many of the calls. */
const CALLS_FOR_EACH_CHECKED = 6;
/** Each kept edit is left out on this many of the failing rows, to find the one at fault. */
const ROWS_TRACED = 2;
/** The last check, another after an edit is taken back, and one of a fold. */
const LAST_CHECKS = 3;

function rowsOf({ search }: Study): number[] {
  return range(search.settings.objectives?.mustPass ?? 0);
}

export function callsForMustPass(study: Study): number {
  const { length } = rowsOf(study);
  return length && LAST_CHECKS * length + ROWS_TRACED * (factorsThatAre(study.experiment, 'kept').length + 1);
}

/** It was written for a row that must pass, and fixes it. That is reason enough to keep it. */
export function fixesMustPass({ search }: Study, { card, fixes, probes }: Factor): boolean {
  return (card.task ?? Infinity) < (search.settings.objectives?.mustPass ?? 0) && probes > 0 && fixes > 1 / 2;
}

export function isCheckDue(study: Study, isLast: boolean): boolean {
  const { head, checked, counts } = study.experiment;
  const { length } = rowsOf(study);
  if (length === 0 || checked?.age === ageOf(head) || study.callsLeft < length) return false;
  return (
    isLast || checked === undefined || counts.planned - checked.planned >= CALLS_FOR_EACH_CHECKED * length
  );
}

/** The rows that fail with these factors switched. */
export async function failingRows(study: Study, ended: Awaiter, switched: Factor[]): Promise<TaskResult[]> {
  const [results = []] = await scoresOf(study, ended, [variantOf(switched, rowsOf(study))]);
  return results.filter(({ score }) => score < study.search.settings.solvedAt);
}

/** Checks the head, and gives the kept edits that make it fail. A failure that no edit is behind is left to the proposer. */
export async function breakersOfMustPass(study: Study, ended: Awaiter): Promise<Factor[]> {
  const { experiment, search } = study;
  const when = { age: ageOf(experiment.head), planned: experiment.counts.planned };
  const failing = (await failingRows(study, ended, [])).map(({ task }) => task);
  experiment.checked = { ...when, failing: failing.length };
  // Those that the head passed at some time come first, since an edit is likeliest to be behind them.
  const isOld = (task: number): number => Number(experiment.neverPassed?.includes(task) ?? true);
  const traced = failing.toSorted((a, b) => isOld(a) - isOld(b)).slice(0, ROWS_TRACED);
  experiment.neverPassed = failing.filter(isOld);
  const kept = factorsThatAre(experiment, 'kept').sort((a, b) => a.mean - b.mean);
  if (traced.length === 0 || kept.length === 0 || study.callsLeft < traced.length * (kept.length + 1))
    return [];

  const trials = [...kept.map((factor) => [factor]), kept].map((without) => variantOf(without, traced));
  const results = await scoresOf(study, ended, trials);
  const breakers = traced.flatMap((task) => {
    const first = results.findIndex((some) =>
      some.some((each) => each.task === task && each.score >= search.settings.solvedAt),
    );
    // Where no one edit is at fault but all are together, the least useful goes, and the head is checked again.
    return first === -1 ? [] : (kept[first] ?? kept[0] ?? []);
  });
  return search.isOver === 'ended' ? [] : [...new Set(breakers)];
}
