import { sum } from 'es-toolkit/math';
import { groupBy, range } from '../collections';

const MOST_CLUSTERS = 64;

/** Tasks grouped by cluster, largest first. Past the limit, the smallest clusters share the last place. */
export function clustered<T extends { cluster?: string }>(tasks: readonly T[]): T[][] {
  const groups = [...groupBy(tasks, (task) => task.cluster ?? '').values()].sort(
    (a, b) => b.length - a.length,
  );
  return groups.length > MOST_CLUSTERS
    ? [...groups.slice(0, MOST_CLUSTERS - 1), groups.slice(MOST_CLUSTERS - 1).flat()]
    : groups;
}

export function positionsIn(
  sizes: readonly number[],
  cluster: number,
  cursor: number,
  count: number,
): number[] {
  const first = sum(sizes.slice(0, cluster));
  const size = sizes[cluster] ?? 1;
  return range(Math.min(count, size), cursor).map((draw) => first + (draw % size));
}
