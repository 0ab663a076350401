// A benchmark's tasks as the engine's rows, and back. It runs in sandboxes too, so it may import no package.
import { filterValues } from '../../core/collections';
import { InputError } from '../../core/errors';
import { isRecord, type Json } from '../../core/json';
import type { BenchmarkAdapter, Task } from './types';

/** A-Evolve's benchmarks keep their answers in `metadata`, where evolved code could read them. */
export const ANSWER_KEYS = [
  'expected',
  'expected_output',
  'expected_answer',
  'expectedOutput',
  'expectedAnswer',
  'answer',
  'gold',
  'label',
  'solution',
  'ground_truth',
  'patch',
  'test_patch',
];

export type TaskRow = Record<string, Json> & { id: string };

type Secrecy = Pick<BenchmarkAdapter, 'privateMetadata'>;

export function requireTasks(tasks: unknown, source: string): Task[] {
  if (!Array.isArray(tasks)) throw new InputError(`${source} must be a list of tasks`);
  const bad = tasks.findIndex(
    (task: unknown) => !isRecord(task) || typeof task.id !== 'string' || typeof task.input !== 'string',
  );
  if (bad !== -1) throw new InputError(`${source}: task ${bad + 1} must have an id and an input, both text`);
  return tasks as Task[];
}

/** An adapter that ignores the limit is held to it. */
export async function tasksOf(benchmark: BenchmarkAdapter, split: string, limit: number): Promise<Task[]> {
  if (!Number.isInteger(limit) || limit < 0) throw new InputError('limit must be a whole number');
  return requireTasks(await benchmark.getTasks(split, limit), `getTasks("${split}")`).slice(0, limit);
}

/** The part of a task that the agent sees, and the rest. */
export function divide(
  { expected, metadata, ...rest }: Task,
  { privateMetadata = ANSWER_KEYS }: Secrecy,
): { shown: Task; hidden: Partial<Task> } {
  const secret = filterValues(metadata ?? {}, (_, key) => privateMetadata.includes(key));
  return {
    shown: metadata
      ? { ...rest, metadata: filterValues(metadata, (_, key) => !privateMetadata.includes(key)) }
      : rest,
    hidden: { expected, metadata: Object.keys(secret).length > 0 ? secret : undefined },
  };
}

/**
 * The engine tidies a row's texts, so the task itself travels in columns of JSON, which it leaves alone.
 * Any other agent than an Evolvable may be a model, and is shown only the input and the metadata.
 */
export function rowsOf(tasks: readonly Task[], benchmark: Secrecy, forEvolvable: boolean): TaskRow[] {
  const taken = new Set<string>();
  return tasks.map((task) => {
    const { shown, hidden } = divide(task, benchmark);
    const name = task.id.trim() || 'task';
    let id = name;
    let repeat = 0;
    while (taken.has(id)) id = `${name}#${++repeat}`;
    taken.add(id);
    const input = task.input.trim() === '' ? id : task.input;
    const metadata = { ...shown.meta, ...shown.metadata };
    const cells = forEvolvable
      ? { task: shown, repeat, expected: hidden }
      : { expected: task, ...(Object.keys(metadata).length > 0 && { metadata }) };
    return JSON.parse(JSON.stringify({ id, input, ...cells })) as TaskRow;
  });
}

export function columnsOf(rows: readonly TaskRow[]): { input: string[]; expected: string; meta: string[] } {
  const meta = ['task', 'repeat', 'metadata'].filter((key) => rows.some((row) => key in row));
  return { input: ['input'], expected: 'expected', meta };
}

/** The task that a hook's request stands for. Only a scorer's request has the hidden part. */
export function taskIn({ meta, expected }: Task): Task {
  const shown = (meta?.task ?? {}) as unknown as Task;
  const hidden = (expected ?? {}) as Partial<Task>;
  return {
    ...shown,
    ...hidden,
    ...(hidden.metadata && { metadata: { ...shown.metadata, ...hidden.metadata } }),
  };
}
