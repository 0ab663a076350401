// One task's solve and evaluate, the same in the caller's process and in a sandbox. It may import no package.
import { messageOf } from '../../core/errors';
import { isRecord } from '../../core/json';
import { TIMED_OUT, withDeadline } from '../../infra/host/deadline';
import type { BenchmarkAdapter, Evolvable, Observation, Task, Trajectory, TrialContext } from './types';

export interface Limits extends TrialContext {
  timeoutSeconds: number;
}

type Stage = NonNullable<Observation['failure']>['stage'];

export function failed(task: Task, stage: Stage, reason: string, trajectory?: Trajectory): Observation {
  return {
    task,
    trajectory: trajectory ?? { taskId: task.id, output: '' },
    feedback: { success: false, score: 0, detail: `${stage} failed: ${reason}` },
    failure: { stage, reason },
  };
}

async function within(
  { timeoutSeconds, signal }: Limits,
  work: (context: TrialContext) => unknown,
): Promise<unknown> {
  const result = await withDeadline(timeoutSeconds * 1000, signal, (deadline) =>
    Promise.resolve(work({ signal: deadline })),
  );
  if (result === TIMED_OUT) throw new Error(`it did not finish within ${timeoutSeconds} s`);
  return result;
}

/** Throws whatever makes the task a failure. */
export async function solve(agent: Evolvable, task: Task, limits: Limits): Promise<Trajectory> {
  const trajectory = await within(limits, (context) => agent.solve(task, context));
  if (!isRecord(trajectory) || typeof trajectory.output !== 'string')
    throw new Error('it must return {output: text}');
  return { taskId: task.id, ...trajectory, output: trajectory.output };
}

export async function judge(
  benchmark: BenchmarkAdapter,
  task: Task,
  trajectory: Trajectory,
  limits: Limits,
): Promise<Observation> {
  try {
    const feedback = await within(limits, (context) => benchmark.evaluate(task, trajectory, context));
    if (!isRecord(feedback)) throw new Error('it must return {success, score}');
    const { score, success = score === 1 } = feedback;
    if (typeof score !== 'number' || !(score >= 0 && score <= 1)) {
      const shown = typeof score === 'number' ? String(score) : JSON.stringify(score);
      throw new Error(`its score is ${shown}, and must be a number from 0 to 1`);
    }
    return { task, trajectory, feedback: { ...feedback, score, success: Boolean(success) } };
  } catch (error) {
    return failed(task, 'evaluate', messageOf(error), trajectory);
  }
}
