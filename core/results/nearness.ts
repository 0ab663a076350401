// A search seldom runs a task on exactly its start or its result, so the nearest variants stand in for them.
import { minBy } from 'es-toolkit/array';
import type { Contents } from '../artifacts/artifact';

/** In how many lines a variant differs from the run's start, and from its result. */
export interface Distances {
  start: number;
  result: number;
}

export function linesIn(contents: Contents): Set<string> {
  // A folder is one line of JSON, in which its files' line ends are escaped.
  return new Set(Object.values(contents).flatMap((text) => text.split(/\r?\n|\\n/)));
}

/** The lines that only one of them has. */
export function differing(a: ReadonlySet<string>, b: ReadonlySet<string>): Set<string> {
  return new Set([...[...a].filter((line) => !b.has(line)), ...[...b].filter((line) => !a.has(line))]);
}

/** Each rollout stands only for the side that it is nearer to. Of equals, the first is before and the last is after. */
export function sidesAmong<Rollout extends { distances?: Distances }>(
  rollouts: readonly Rollout[],
): { before?: Rollout; after?: Rollout } {
  const placed = rollouts.flatMap((rollout) =>
    rollout.distances ? [{ rollout, ...rollout.distances }] : [],
  );
  const early = placed.filter(({ start, result }) => start < result);
  const late = placed.filter(({ start, result }) => start >= result).reverse();
  return {
    before: minBy(early, ({ start }) => start)?.rollout,
    after: minBy(late, ({ result }) => result)?.rollout,
  };
}
