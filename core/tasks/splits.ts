import { uniqBy } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import { byText, groupBy } from '../collections';
import { InputError, required } from '../errors';
import { asText } from '../json';
import { seededRandom, shuffled, type Random } from '../random';
import type { RunSettings } from '../run/spec';
import { counted, folded } from '../text';
import { SPLITS, type Split, type SplitRatios, type SplitSizes, type StoredTask } from './task';

export interface Placement {
  /** The split of each task's identity. */
  splits: Map<string, Split>;
  /** Rows that the user's files put in one split and the library, or a duplicate, holds in another. */
  overruled: number;
}

/**
 * Places each task. One that the library has seen keeps its split for ever; the seed and ratios place only
 * new ones, evenly within each expected value. Equal inputs stay together.
 */
export function placeTasks(
  tasks: readonly StoredTask[],
  remembered: ReadonlyMap<string, Split>,
  ratios: SplitRatios,
  seed: number,
): Placement {
  const splits = new Map<string, Split>();
  const unplaced: StoredTask[] = [];
  for (const [identity, group] of groupBy(tasks, (task) => task.identity)) {
    // A row that is in the user's training file too must not count as unseen.
    const isOpen = group.some((task) => task.split === undefined) && !group.some((task) => task.mustPass);
    const given = isOpen ? undefined : SPLITS.find((split) => group.some((task) => task.split === split));
    const split = remembered.get(identity) ?? given;
    if (split === undefined) unplaced.push(required(group[0], 'task'));
    else splits.set(identity, split);
  }

  const dealt: SplitSizes = { train: 0, validation: 0, test: 0 };
  const open = SPLITS.filter((split) => ratios[split] > 0);
  const total = sum(open.map((split) => ratios[split]));
  for (const [index, task] of stratified(unplaced, seed).entries()) {
    const deficit = (split: Split): number => ((index + 1) * ratios[split]) / total - dealt[split];
    const split = open.reduce((best, other) => (deficit(other) > deficit(best) + 1e-9 ? other : best));
    dealt[split]++;
    splits.set(task.identity, split);
  }

  const overruled = tasks.filter(
    ({ split, identity, mustPass }) => split && !mustPass && split !== splits.get(identity),
  ).length;
  return { splits, overruled };
}

/**
 * Each split's tasks in a seeded order, after those that must pass. A repeated held-out row is no new evidence, so it
 * counts once.
 */
export function tasksBySplit(
  tasks: readonly StoredTask[],
  splits: ReadonlyMap<string, Split>,
  seed: number,
): Record<Split, StoredTask[]> {
  const first = tasks.filter(({ mustPass }) => mustPass);
  const taken = new Set(first.map(({ identity }) => identity));
  const of = (split: Split): StoredTask[] => {
    const own = tasks.filter(({ identity }) => splits.get(identity) === split && !taken.has(identity));
    const rowOf = (task: StoredTask): string =>
      task.identity + JSON.stringify([task.meta, task.columns, task.scorerFiles, task.messages, task.tools]);
    const isRepeated = split !== 'train' && new Set(own.map(({ identity }) => identity)).size < own.length;
    const distinct = isRepeated ? uniqBy(own, rowOf) : own;
    return inSeededOrder(distinct, seededRandom(seed, 'order', split));
  };
  return { train: [...first, ...of('train')], validation: of('validation'), test: of('test') };
}

export function sizesOf(lists: Record<Split, readonly unknown[]>): SplitSizes {
  return { train: lists.train.length, validation: lists.validation.length, test: lists.test.length };
}

/** `own` are those that the run's method has named. */
export function neededSplits({ evaluation, confirm }: RunSettings, own: Split[] | undefined): Split[] {
  if (evaluation) return [evaluation.explains ? 'train' : evaluation.split];
  if (own) return own;
  return confirm ? ['train', 'validation', 'test'] : ['train', 'validation'];
}

export function requireSplits(sizes: SplitSizes, needed: readonly Split[]): void {
  const empty = needed.find((split) => sizes[split] === 0);
  if (empty === undefined) return;
  const have = SPLITS.map((split) => `${split} ${sizes[split]}`).join(', ');
  throw new InputError(
    `the ${empty} split is empty (${have}) with ${counted(sum(Object.values(sizes)), 'task')}. ` +
      'Add rows with new inputs, or change data.split.',
  );
}

/** Shuffled within each expected value, and the values in turn, so that dealing keeps their shares. */
function stratified(tasks: StoredTask[], seed: number): StoredTask[] {
  const ordered = inSeededOrder(tasks, seededRandom(seed, 'split'));
  return [...groupBy(ordered, (task) => folded(asText(task.expected))).values()].flat();
}

/** The order that they came in leaves no trace. */
function inSeededOrder(tasks: StoredTask[], random: Random): StoredTask[] {
  const sorted = tasks.toSorted((a, b) => byText(a.identity, b.identity));
  return shuffled(sorted, random);
}
