import { sum } from 'es-toolkit/math';
import { groupBy, range } from '../collections';
import { seededRandom } from '../random';

export interface SamplingRequest {
  /** How many tasks to choose, as positions below `size`. */
  count: number;
  size: number;
  /** How many have been drawn before. */
  cursor: number;
  seed: number;
  /** The latest training scores. */
  recent: { task: number; score: number }[];
}

/** The training split is stored in a seeded order, so taking it in turn is already a shuffle. */
export function sampleTasks(
  policy: 'round-robin' | 'random' | 'difficulty',
  { count, size, cursor, seed, recent }: SamplingRequest,
): number[] {
  return range(count, cursor).map((draw) => {
    if (policy === 'round-robin') return draw % size;
    const chance = seededRandom(seed, 'sample', draw)();
    if (policy === 'random') return Math.floor(chance * size);
    // Every other draw goes on through the split, so that no task is starved.
    return (draw % 2 === 1 ? byDifficulty(recent, chance) : undefined) ?? Math.floor(draw / 2) % size;
  });
}

/** Weighs recent tasks by 4p(1−p). A task that only fails counts as half-solved at first, and ever less after that. */
function byDifficulty(recent: SamplingRequest['recent'], chance: number): number | undefined {
  const weighed = [...groupBy(recent, ({ task }) => String(task))].map(([task, tries]) => {
    const passes = (sum(tries.map(({ score }) => score)) + 1) / (tries.length + 1);
    return { task: Number(task), weight: 4 * passes * (1 - passes) };
  });
  let left = chance * sum(weighed.map(({ weight }) => weight));
  return weighed.find(({ weight }) => (left -= weight) < 0)?.task;
}
