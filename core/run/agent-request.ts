// What an agent is told of a candidate and a task.
import type { Contents } from '../artifacts/artifact';
import { renderAll } from '../artifacts/rendering';
import type { Json } from '../json';
import { describedBy } from '../tasks/function-tools';
import type { Task } from '../tasks/task';
import type { RunSpec } from './spec';

export interface AgentRequest {
  task: Omit<Task, 'expected'>;
  rendered: string;
  artifacts: Record<string, string>;
  rolloutId: string;
  /** From 0. */
  turn: number;
  /** What the last turn replied with; null in the first. */
  state: Json;
}

type Artifacts = RunSpec['artifacts'];

/** The artifacts that are prompts, in the order in which the config declares them. */
export function instructionsOf(artifacts: Artifacts, contents: Contents): string {
  return Object.entries(artifacts)
    .filter(([, { strategy, tool }]) => strategy !== 'file-tree' && tool === undefined)
    .map(([id]) => contents[id] ?? '')
    .join('\n\n');
}

export function firstRequestOf(
  declared: Artifacts,
  contents: Contents,
  { id, input, messages, tools, meta }: Task,
  rolloutId: string,
): AgentRequest {
  const artifacts = renderAll(contents, declared);
  const rendered = Object.entries(declared)
    .flatMap(([name, { tool }]) => (tool === undefined ? [artifacts[name]] : []))
    .join('\n\n');
  const task = { id, input, messages, tools: tools && describedBy(tools, declared, contents), meta };
  return { task, rendered, artifacts, rolloutId, turn: 0, state: null };
}
