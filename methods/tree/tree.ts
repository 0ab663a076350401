// The part of the journal that the search policy needs. Its size doesn't grow with the number of nodes.
import { addToArchive, emptyArchive, type EliteArchive } from './archive';
import type { ArchiveSettings, TreeConfig } from './config';
import { isBetter, type Direction, type Mark } from './node';

export interface TreeSettings extends Pick<TreeConfig, 'drafts' | 'debugChance' | 'debugDepth' | 'nodes'> {
  direction: Direction;
  target?: number;
  hasEvaluator: boolean;
  /** Whether each run is reviewed, and the search reported on, at one call each. */
  reviews: boolean;
  reports: boolean;
  /** The content of an empty program, which is no seed. */
  blank: string;
  archive?: ArchiveSettings;
}

export interface Tree {
  /** The best, the latest and the seed, in the order in which they finished. */
  marks: Mark[];
  nodes: number;
  buggy: number;
  drafts: number;
  sinceBest: number;
  archive?: EliteArchive;
}

export function emptyTree(archive?: ArchiveSettings): Tree {
  const tree = { marks: [], nodes: 0, buggy: 0, drafts: 0, sinceBest: 0 };
  return archive ? { ...tree, archive: emptyArchive(archive) } : tree;
}

const KEPT = { best: 12, latest: 80 };

/** The nodes that have a score, best first. A tie goes to the one that finished first. */
export function ranked({ marks }: Pick<Tree, 'marks'>, direction: Direction): Mark[] {
  const sign = direction === 'maximize' ? -1 : 1;
  return marks.filter(({ score }) => score !== null).sort((a, b) => sign * ((a.score ?? 0) - (b.score ?? 0)));
}

/** True if it is the new best. */
export function addMark(tree: Tree, mark: Mark, direction: Direction): boolean {
  const isBest = isBetter(direction, mark.score, ranked(tree, direction)[0]?.score);
  tree.nodes++;
  tree.buggy += Number(mark.score === null);
  tree.drafts += Number(mark.stage === 'draft');
  tree.sinceBest = isBest ? 0 : tree.sinceBest + 1;
  const marks = [...tree.marks, mark];
  const best = ranked({ marks }, direction).slice(0, KEPT.best);
  tree.marks = marks.filter(
    (each, index) => index >= marks.length - KEPT.latest || each.stage === 'seed' || best.includes(each),
  );
  if (tree.archive) addToArchive(tree.archive, mark, tree.nodes, direction);
  return isBest;
}

const REMEMBERED = { best: 4, good: 3, buggy: 4 };

/** The nodes that a proposer is told of: what worked best, and what has lately worked and failed. */
export function remembered(tree: Tree, direction: Direction): number[] {
  const marks = [
    ...ranked(tree, direction).slice(0, REMEMBERED.best),
    ...tree.marks.filter(({ score }) => score !== null).slice(-REMEMBERED.good),
    ...tree.marks.filter(({ score }) => score === null).slice(-REMEMBERED.buggy),
  ];
  return [...new Set(marks.map(({ number }) => number))].sort((a, b) => a - b);
}

/** The calls that running a program takes. */
export function callsPerRun({ reviews }: TreeSettings): number {
  return 1 + Number(reviews);
}

/** A review bears on the score only where there is no evaluator, so only there does a rerun get one. */
export function callsPerRerun({ hasEvaluator }: TreeSettings): number {
  return hasEvaluator ? 1 : 2;
}

/** Enough to run the winner again, and the runner-up if that fails, and to write the report. */
export function callsForReruns(settings: TreeSettings): number {
  return 2 * callsPerRerun(settings) + Number(settings.reports);
}
