// What a tree search adds to a run's spec, state, status and events, and the steps that it has of its own.
import type { Settlement } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import type { CommandSpec, HookSpec, ModelSpec } from '../../core/run/spec';
import type { ArchiveOutline } from './archive';
import type { Direction, Mark, NodeOutline, Place } from './node';
import type { Brief } from './prompts';
import type { Tree, TreeSettings } from './tree';

export interface TreeSpec {
  /** The id of the program. */
  artifact: string;
  brief: Brief;
  /** How the program is run, unless the evaluator does that. */
  program?: CommandSpec;
  evaluator?: HookSpec;
  reviewer?: ModelSpec;
  reporter?: ModelSpec;
  /** The manifest of the data folder. */
  data?: Hash;
}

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

export interface TreeProgress {
  tree: Tree;
  /** The nodes that were half grown when the run started again. */
  unfinished?: number[];
  reruns?: Reruns;
}

export interface BestNode {
  node: number;
  /** From its second run, if it has had one. */
  score: number;
  searchScore: number;
  rerun: boolean;
  code: Hash;
  files?: Hash;
}

declare module '../../core/run/spec' {
  interface RunSettings {
    tree?: TreeSettings;
  }
  interface Roles {
    tree?: TreeSpec;
  }
}

declare module '../../core/run/state' {
  interface RunState {
    tree?: TreeProgress;
  }
}

declare module '../../core/run/stored-status' {
  interface StoredStatus {
    tree?: Omit<Tree, 'archive'> & {
      archive?: ArchiveOutline;
      direction: Direction;
      best?: BestNode;
      awaitsSeed: boolean;
      report?: Hash;
    };
  }
}

declare module '../../core/method/extensions' {
  interface MethodNames {
    tree: true;
  }
  interface MethodEvents {
    tree:
      | ({ type: 'node'; node: number; isBest: boolean } & Omit<NodeOutline, 'number'>)
      | { type: 'rerun'; node: number; score: number | null };
  }
  interface PaidSteps {
    growNode(input: { plan: NodePlan }): Growth;
    rerunBest(input: { plan: RerunPlan }): Reruns;
  }
  interface FreeSteps {
    recoverTree(input: object): TreeProgress;
  }
}
