// What a proposer is told, whichever method asks.
import type { TraceStep } from '../proposer/trace';
import type { Effect } from '../statistics/effect';
import type { Task } from '../tasks/task';

/** How many settled cards are kept for proposers to see. */
export const REFUSALS_REMEMBERED = 8;

export interface Evidence {
  task: Task;
  output: string;
  score: number;
  feedback: string;
  /** The agent's inner calls, where they are known. */
  trace?: TraceStep[];
}

export interface Prompt {
  system: string;
  user: string;
}

/** Besides the failures. Hooks get these fields as they are. */
export interface Briefing {
  /** Recent proposals for this artifact, with what became of each and what it was measured to do. */
  tried: ({ proposal: string; outcome: string; reason?: string } & Partial<Effect>)[];
  /** Tasks that the agent got right, for contrast. */
  successes?: Evidence[];
  /** Every expected value, if the training tasks have only a few. */
  labels?: string[];
  /** With `parallel: section`: the only keys or files that it may change. */
  section?: string[];
  /** Asks for an adapter: these artifacts break their contract. Each one's old text; the new one is among the others. */
  adaptTo?: Record<string, string>;
}
