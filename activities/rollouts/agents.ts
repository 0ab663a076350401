// What all kinds of agent share.
import type { Contents } from '../../core/artifacts/artifact';
import type { Hash } from '../../core/names';
import type { StoredTask } from '../../core/tasks/task';
import type { Call } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';

export interface Attempt {
  id: Hash;
  task: StoredTask;
  contents: Contents;
}

export interface Output {
  output: string;
  /** The files that the agent left; absent if they are as it found them. */
  workspace?: Hash;
  stages?: Record<string, number>;
}

/** `error` is the candidate's own failure, which earns the worst score. */
export type Answer = Output | { error: string; output?: string };

export function turnOf({ id }: Attempt, turn: number): Call {
  return { id, part: `turn-${turn}`, opens: turn === 0 ? 'rollout' : undefined };
}

/** The artifacts that are texts, in the order in which the config declares them. */
export function instructionsOf({ spec }: Step, { contents }: Attempt): string {
  return Object.entries(spec.artifacts)
    .filter(([, { strategy }]) => strategy !== 'file-tree')
    .map(([id]) => contents[id] ?? '')
    .join('\n\n');
}

export function outOfTurns({ spec }: Step): Answer {
  return { error: `it had not finished after ${spec.maxTurns} turns (search.maxTurns)` };
}
