// What a tree search, its run and its steps say to each other.
import type { Settlement } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import type { Mark, Place } from './node';

export interface NodePlan {
  place: Place;
  /** The program that the run began with. */
  start: Hash;
  /** The nodes that the proposer is told of, and recent proposals that came to nothing. */
  memory: number[];
  refused: Settlement[];
  /** With an archive: elites of other cells, whose programs it is shown. */
  inspirations?: number[];
}

/** Finished nodes, and proposals that never became one. */
export interface Growth {
  marks: Mark[];
  settlements: Settlement[];
}

export interface RerunPlan {
  /** Best first. */
  finalists: Mark[];
  memory: number[];
}

export interface Reruns {
  /** A null score means that the node failed this time. */
  reruns: { node: number; score: number | null; files?: Hash }[];
  /** No further finalist was to be run. */
  isComplete?: boolean;
  report?: Hash;
}
