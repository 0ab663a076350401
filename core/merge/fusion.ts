import { fuse, type Diff } from '../artifacts/diff';
import type { Contender, Resolution } from './conflict';

const MOST_RIVALS = 4;

/** Takes winners in order, passing over any that would make the union break a limit. */
export function fuseWhileFitting<T extends Contender>(
  winners: readonly T[],
  fits: (diff: Diff) => boolean,
): T[] {
  return winners.reduce<T[]>(
    (taken, next) => (fits(fuse([...taken, next].map(({ diff }) => diff))) ? [...taken, next] : taken),
    [],
  );
}

/** Rival rewrites of a single key that a model could merge, each group led by its winner. */
export function rivalGroups<T extends Contender>(
  chosen: readonly T[],
  losers: Resolution<T>['losers'],
): T[][] {
  const mergeable = ({ diff }: T): boolean => diff.edits.length === 1 && diff.edits[0]?.after !== null;
  return chosen
    .filter(mergeable)
    .map((winner) => [winner, ...losers.filter(({ to }) => to === winner).map(({ loser }) => loser)])
    .map((group) => group.filter(mergeable).slice(0, MOST_RIVALS))
    .filter((group) => group.length > 1);
}
