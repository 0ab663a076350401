import { pick } from 'es-toolkit/object';
import type { Json } from '../json';
import type { Hash } from '../names';

export type Split = 'train' | 'validation' | 'test';
export const SPLITS: readonly Split[] = ['train', 'validation', 'test'];

export interface Task {
  id: string;
  input: string;
  /** Text, unless a JSON file gave a list or an object. Only scorers and proposers see it. */
  expected?: Json;
  /** The further columns that the agent may see. */
  meta: Record<string, Json>;
}

/** A task as it is stored for a run. */
export interface StoredTask extends Task {
  /** The hash of its input, by which the library remembers its split. */
  identity: string;
  /** The columns that a template may name, by folded name. */
  columns?: Record<string, string>;
  /** The manifests of its fixtures, and of the files that only the scorer gets. */
  files?: Hash;
  scorerFiles?: Hash;
  /** With `parallel: cluster`. */
  cluster?: string;
  /** Set when the user's own files decide the split. */
  split?: Split;
}

export type SplitSizes = Record<Split, number>;
export type SplitRatios = Record<Split, number>;

export function publicTask({ id, input, expected, meta }: Task): Task {
  return { id, input, expected, meta };
}

/** All of a task that can bear on a score. */
export function substanceOf(task: StoredTask): Omit<StoredTask, 'id' | 'identity'> {
  return pick(task, ['input', 'expected', 'meta', 'columns', 'files', 'scorerFiles']);
}
