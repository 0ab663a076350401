// The trade-off between the score and the held measures, as the search's experiment estimates it.
import { sum } from 'es-toolkit/math';
import { range } from '../collections';
import type { Hash } from '../names';
import { isCost } from '../scorers/measures';
import type { EditReport } from './edit-reports';

export interface FrontPoint {
  /** The run's result, with these edits added or left out. Both are empty for the result itself. */
  added: Hash[];
  removed: Hash[];
  /** Against the start. A cost changes by a share of itself. */
  gain: number;
  measures: Record<string, number>;
}

const MOST_ADDED = 4;
/** A point is worth a line only if it is better in something by this much. */
const NOTICEABLE = 0.01;

/**
 * The result, and those of its neighbours that no other beats in everything: without its most harmful edits, or with one
 * that was refused for its harm. Undefined if nothing was held or measured.
 */
export function frontOf(edits: readonly EditReport[], held: readonly string[]): FrontPoint[] | undefined {
  const measured = edits.filter(({ measures }) => measures);
  if (measured.length === 0) return undefined;
  const total = (some: readonly EditReport[], value: (edit: EditReport) => number | null | undefined) =>
    Number(sum(some.map((edit) => value(edit) ?? 0)).toFixed(4));
  const merits = (gain: number | null, measures: Record<string, number> = {}): number[] => [
    gain ?? 0,
    ...held.map((name) => (isCost(name) ? -1 : 1) * (measures[name] ?? 0)),
  ];
  const harmOf = ({ measures }: EditReport): number => -Math.min(...merits(0, measures));
  const kept = measured.filter(({ outcome }) => outcome === 'committed');
  const harmful = kept
    .filter((edit) => harmOf(edit) > 0)
    .sort((a, b) => (a.effect ?? 0) / harmOf(a) - (b.effect ?? 0) / harmOf(b));
  const tempting = measured
    .filter((edit) => !kept.includes(edit) && harmOf(edit) > 0 && (edit.interval?.[0] ?? 0) > 0)
    .sort((a, b) => (b.effect ?? 0) - (a.effect ?? 0))
    .slice(0, MOST_ADDED);

  const pointOf = (added: EditReport[], removed: EditReport[]): FrontPoint => {
    const all = [...kept.filter((edit) => !removed.includes(edit)), ...added];
    return {
      added: added.map(({ id }) => id),
      removed: removed.map(({ id }) => id),
      gain: total(all, ({ effect }) => effect),
      measures: Object.fromEntries(
        held.map((name) => [name, total(all, ({ measures }) => measures?.[name])]),
      ),
    };
  };
  const covers = (a: FrontPoint, b: FrontPoint, slack: number): boolean =>
    merits(a.gain, a.measures).every((merit, at) => merit + slack >= (merits(b.gain, b.measures)[at] ?? 0));
  const neighbours = [
    ...range(harmful.length, 1).map((count) => pointOf([], harmful.slice(0, count))),
    ...tempting.map((edit) => pointOf([edit], [])),
  ];
  const front = [pointOf([], [])];
  for (const point of neighbours) {
    const isBeaten = neighbours.some((other) => covers(other, point, 0) && !covers(point, other, 0));
    if (!isBeaten && !front.some((other) => covers(other, point, NOTICEABLE))) front.push(point);
  }
  return front.sort((a, b) => a.gain - b.gain);
}
