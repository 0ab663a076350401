import { pick } from 'es-toolkit/object';
import type { Json } from '../json';
import type { Hash } from '../names';
import type { Message } from './conversation';
import type { FunctionTool } from './function-tools';

export type Split = 'train' | 'validation' | 'test';
export const SPLITS: readonly Split[] = ['train', 'validation', 'test'];

export interface Task {
  id: string;
  /** For a conversation, its transcript. */
  input: string;
  /** Set if the row has a conversation or an image. It never has the logged answer. */
  messages?: Message[];
  /** The functions that the row offers. */
  tools?: FunctionTool[];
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
  /** It is a training task that the result must pass. */
  mustPass?: true;
}

export type SplitSizes = Record<Split, number>;
export type SplitRatios = Record<Split, number>;

export function publicTask({ id, input, messages, tools, expected, meta }: Task): Task {
  return { id, input, ...(messages && { messages }), ...(tools && { tools }), expected, meta };
}

/** All of a task that can bear on a score. */
export function substanceOf(task: StoredTask): Omit<StoredTask, 'id' | 'identity'> {
  return pick(task, ['input', 'messages', 'tools', 'expected', 'meta', 'columns', 'files', 'scorerFiles']);
}
