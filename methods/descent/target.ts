import { sum } from 'es-toolkit/math';
import { ageOf } from '../../core/artifacts/artifact';
import { isTrusted } from './design';
import { factorsThatAre, isInHead, type Factor } from './experiment';
import type { Study } from './study';

const TASKS_TO_SUSPECT_TARGET = 48;

/** By the scores of the head, and of variants that had the head's edits and no promising other. The head is taken to have `added`. */
export function seemsAtTarget({ experiment, search, scale }: Study, added: readonly Factor[] = []): boolean {
  // A row that must pass may be one in hundreds, which no mean would show.
  if (experiment.checked?.failing) return false;
  const isWanted = (factor: Factor): boolean =>
    added.includes(factor) || isInHead(factor, ageOf(experiment.head));
  const { factors, samples, foreign } = experiment;
  // One that has been live for long and is still unproven does too little to matter here.
  const isPromising = ({ standing, good, since }: Factor): boolean =>
    standing !== 'dropped' && good > 1 / 2 && experiment.counts.rollouts - since < scale.tasks;
  const deciding = factors.filter((each) => isWanted(each) || isPromising(each));
  const byTask = new Map<number, number[]>();
  for (const { age, switched, tasks, scores } of samples) {
    const isLikeHead =
      age >= (foreign.ages.at(-1) ?? 0) &&
      deciding.every((each) => (isInHead(each, age) !== switched.includes(each.id)) === isWanted(each));
    if (isLikeHead)
      for (const [index, task] of tasks.entries())
        byTask.set(task, [...(byTask.get(task) ?? []), scores[index] ?? 0]);
  }
  const means = [...byTask].map(([task, scores]) => ({ task, mean: sum(scores) / scores.length }));
  const reaches = (scores: number[], size: number): boolean =>
    scores.length >= Math.min(size, TASKS_TO_SUSPECT_TARGET) &&
    sum(scores) / scores.length >= search.settings.target - 1e-9;
  const from = (first: number): number[] => means.filter(({ task }) => task >= first).map(({ mean }) => mean);
  return reaches(from(0), scale.tasks / 2) || reaches(from(search.sizes.train), search.sizes.validation);
}

/** It will be, once the trusted edits have landed. */
export function nearsTarget(study: Study): boolean {
  const trusted = factorsThatAre(study.experiment, 'live', 'landing').filter((each) =>
    isTrusted(study, each),
  );
  return trusted.length > 0 && seemsAtTarget(study, trusted);
}
