// What all kinds of agent share.
import type { Contents } from '../../core/artifacts/artifact';
import type { Hash } from '../../core/names';
import type { TraceStep } from '../../core/proposer/trace';
import { mapImages } from '../../core/tasks/conversation';
import type { StoredTask } from '../../core/tasks/task';
import { loadImage } from '../../infra/data/images';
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
  /** The model had function tools, and wrote text. */
  isText?: boolean;
  /** What a hook said of its own answer. */
  reported?: object;
}

/** `error` is the candidate's own failure, which earns the worst score. */
export type Answer = (Output | { error: string; output?: string }) & { trace?: TraceStep[] };

export function turnOf({ id }: Attempt, turn: number): Call {
  return { id, part: `turn-${turn}`, opens: turn === 0 ? 'rollout' : undefined };
}

/** With its images, which the task only names. */
export async function withImages({ archive }: Step, task: StoredTask): Promise<StoredTask> {
  return {
    ...task,
    messages: task.messages && (await mapImages(task.messages, (url) => loadImage(archive, url))),
  };
}

export function outOfTurns({ spec }: Step): Answer {
  return { error: `it had not finished after ${spec.maxTurns} turns (search.maxTurns)` };
}
