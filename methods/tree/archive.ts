// MAP-Elites on islands: each island keeps the best node of each cell of a grid over the nodes' features.
// It travels in histories, so it holds numbers alone, and no more than one elite for each cell.
import { maxBy, minBy } from 'es-toolkit/array';
import { clamp } from 'es-toolkit/math';
import { range } from '../../core/collections';
import type { ArchiveSettings } from './config';
import { isBetter, type Direction, type Features, type Mark } from './node';

export interface Elite {
  node: number;
  island: number;
  score: number;
  features: Features;
  /** How many nodes have been grown from it on this island. */
  children: number;
}

interface Axis {
  /** The user's range, or else that of the values so far. Null until there is one. */
  span: [low: number, high: number] | null;
  isFixed: boolean;
  isReported: boolean;
}

export interface EliteArchive extends Pick<ArchiveSettings, 'islands' | 'bins' | 'migrateEvery'> {
  axes: Axis[];
  elites: Elite[];
}

export function emptyArchive({ features, islands, bins, migrateEvery }: ArchiveSettings): EliteArchive {
  const axes = features.map(({ range: span = null }) => ({
    span,
    isFixed: span !== null,
    isReported: false,
  }));
  return { islands, bins, migrateEvery, axes, elites: [] };
}

/** How far along an axis a value lies, from 0 to 1. */
export function shareOf({ span }: Axis, value: number | null = null): number | null {
  if (value === null || span === null) return null;
  const [low, high] = span;
  // While all values are the same, the span has no width.
  return clamp((value - low) / (high - low) || 0, 0, 1);
}

/** A node that lacks a feature, as after an early stage of a cascade, competes only with others that lack one. */
const UNMEASURED = -1;

export function cellOf({ axes, bins }: EliteArchive, features: Features): number {
  let cell = 0;
  for (const [index, axis] of axes.entries()) {
    const share = shareOf(axis, features[index]);
    if (share === null) return UNMEASURED;
    cell = cell * bins + Math.min(Math.floor(share * bins), bins - 1);
  }
  return cell;
}

/** `nodes` counts the nodes that have finished, with this one. */
export function addToArchive(archive: EliteArchive, mark: Mark, nodes: number, direction: Direction): void {
  const { number: node, parent, score, island, features = [] } = mark;
  const source = archive.elites.find((elite) => elite.node === parent && elite.island === island);
  if (source) source.children++;
  if (score !== null) {
    widen(archive.axes, features);
    // The seed belongs to no island, and so starts them all.
    const homes = island === undefined ? range(archive.islands) : [island];
    const arrivals = homes.map((home) => ({ node, island: home, score, features, children: 0 }));
    admit(archive, arrivals, direction);
  }
  if (nodes % archive.migrateEvery === 0) admit(archive, migrants(archive, direction), direction);
}

function widen(axes: Axis[], features: Features): void {
  for (const [index, axis] of axes.entries()) {
    const value = features[index] ?? null;
    if (value === null) continue;
    axis.isReported = true;
    const [low, high] = axis.span ?? [value, value];
    if (!axis.isFixed) axis.span = [Math.min(low, value), Math.max(high, value)];
  }
}

/** Every elite is placed anew, since a wider span moves the cells' borders. A tie goes to the one that is there. */
function admit(archive: EliteArchive, arrivals: Elite[], direction: Direction): void {
  const holders = new Map<number, Elite>();
  for (const elite of [...archive.elites, ...arrivals]) {
    const key = cellOf(archive, elite.features) * archive.islands + elite.island;
    if (isBetter(direction, elite.score, holders.get(key)?.score)) holders.set(key, elite);
  }
  archive.elites = [...holders.values()];
}

export function bestElite(elites: readonly Elite[], direction: Direction): Elite | undefined {
  return (direction === 'maximize' ? maxBy : minBy)(elites, ({ score }) => score);
}

/** A copy of each island's best, for the next island of the ring. */
function migrants({ elites, islands }: EliteArchive, direction: Direction): Elite[] {
  return range(islands).flatMap((island) => {
    const natives = elites.filter((elite) => elite.island === island);
    const best = bestElite(natives, direction);
    return best ? [{ ...best, island: (island + 1) % islands }] : [];
  });
}

/** The archive as a status shows it. */
export interface ArchiveOutline {
  /** The nodes that hold a cell on any island. */
  elites: number[];
  /** The places in `tree.archive.features` of those that no node with a score has had. */
  unreported: number[];
}

export function outlineOfArchive({ elites, axes }: EliteArchive): ArchiveOutline {
  return {
    elites: [...new Set(elites.map(({ node }) => node))].sort((a, b) => a - b),
    unreported:
      elites.length === 0 ? [] : axes.flatMap(({ isReported }, index) => (isReported ? [] : [index])),
  };
}
