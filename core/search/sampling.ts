import { range } from '../collections';
import { seededRandom } from '../random';
import type { SearchMemory } from './exploration';

export interface SamplingRequest {
  /** How many tasks to choose, as positions below `size`. */
  count: number;
  size: number;
  /** How many have been drawn before. */
  cursor: number;
  seed: number;
  recent: SearchMemory['recent'];
}

/** The training split is stored in a seeded order, so taking it in turn is already a shuffle. */
export function sampleTasks(
  policy: 'round-robin' | 'random',
  { count, size, cursor, seed }: SamplingRequest,
): number[] {
  return range(count, cursor).map((draw) =>
    policy === 'random' ? Math.floor(seededRandom(seed, 'sample', draw)() * size) : draw % size,
  );
}
