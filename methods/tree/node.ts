import type { Hash } from '../../core/names';

export type Direction = 'maximize' | 'minimize';

/** A `seed` is the program that the run began with. */
export type Stage = 'seed' | 'draft' | 'debug' | 'improve';

export interface Place {
  number: number;
  parent: number | null;
  stage: Stage;
  /** How many repairs in a row end at this node. */
  repairs: number;
  /** With an archive. The seed has none. */
  island?: number;
}

/** In the order of `tree.archive.features`. Null where the evaluator reported none. */
export type Features = (number | null)[];

/** A node as histories carry it. */
export interface Mark extends Place {
  code: Hash;
  /** Always finite. Null for a buggy node. */
  score: number | null;
  /** With an archive. */
  features?: Features;
}

/** What came of running a program once. */
export interface Execution {
  score: number | null;
  output: string;
  /** Why it has no score. */
  exception?: string;
  analysis: string;
  /** The manifest of the files that it left. */
  files?: Hash;
  /** With an archive: the evaluator's finite numbers. */
  metrics?: Record<string, number>;
}

/** A node as the journal has it. */
export interface NodeRecord extends Mark, Omit<Execution, 'metrics'> {
  plan: string;
}

export function isBetter(
  direction: Direction,
  score: number | null,
  than: number | null | undefined,
): boolean {
  if (score === null || than === null || than === undefined) return score !== null;
  return direction === 'maximize' ? score > than : score < than;
}

export type NodeOutline = Pick<Mark, 'number' | 'parent' | 'stage' | 'score'>;

export function outlineOf({ number, parent, stage, score }: Mark): NodeOutline {
  return { number, parent, stage, score };
}
