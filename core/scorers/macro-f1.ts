// Macro-F1 belongs to a set of tasks, and not to any one of them.
import { sum } from 'es-toolkit/math';
import { asText, type Json } from '../json';
import { markedAnswer } from './final-answer';
import { bare } from './words';

export interface Prediction {
  truth: string;
  said: string;
}

/** It keeps an error on the commonest label from passing for a solved task. */
const LEAST_WEIGHT = 0.01;

export function labelOf(expected: Json | undefined): string {
  return bare(asText(expected));
}

export function predictionOf(output: string, expected: Json | undefined): Prediction {
  const truth = labelOf(expected);
  return { truth, said: bare(output) === truth ? truth : bare(markedAnswer(output) ?? output) };
}

export function countsOf(labels: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/** Over the labels that some task has. */
export function macroF1(predictions: readonly Prediction[]): number {
  const tallies = new Map<string, { due: number; said: number; right: number }>();
  const tallyOf = (label: string) =>
    tallies.get(label) ?? tallies.set(label, { due: 0, said: 0, right: 0 }).get(label);
  for (const { truth, said } of predictions) {
    const [due, named] = [tallyOf(truth), tallyOf(said)];
    if (due) due.due++;
    if (named) named.said++;
    if (due && truth === said) due.right++;
  }
  const present = [...tallies.values()].filter(({ due }) => due > 0);
  return sum(present.map(({ due, said, right }) => (2 * right) / (due + said))) / Math.max(1, present.length);
}

/**
 * What a search can add up in its place. To first order, an error costs each of its two labels one over its number of
 * tasks. The dearest error there can be scores 0.
 */
export function weighedScore({ truth, said }: Prediction, counts: ReadonlyMap<string, number>): number {
  if (truth === said) return 1;
  const [rarest = 1, next = Infinity] = [...counts.values()].sort((a, b) => a - b);
  const cost = 1 / (counts.get(truth) ?? rarest) + 1 / (counts.get(said) ?? Infinity);
  return Math.max(0, 1 - Math.max(LEAST_WEIGHT, cost / (1 / rarest + 1 / next)));
}
