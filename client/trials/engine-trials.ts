// A list of tasks as one evaluation on the engine.
import { FEWEST_CALLS } from '../../core/config/schema';
import { required } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import type { RatchetConfig } from '../../methods/registry';
import { connect, type ConnectOptions } from '../api';
import type { EvaluatedTask, Evaluation } from '../runs/evaluation';
import type { FollowOptions } from '../runs/run-handle';
import type { Verdict } from './bridge';
import { failed } from './observe';
import { named, optionsOf, WORKSPACE } from './references';
import { rowsOf } from './task-rows';
import type { ModuleOptions, ModuleReference, Observation, Task, Trajectory } from './types';

/** Objects take only `concurrency` (default: 4), `timeoutSeconds` and `signal`. */
export interface TrialOptions
  extends ConnectOptions, FollowOptions, Pick<RatchetConfig, 'budget' | 'sandbox' | 'concurrency'> {
  /** The folder that each task's agent loads a copy of. Default: an empty one. */
  workspace?: string;
  /** What paths are relative to. Default: the working directory. */
  cwd?: string;
  /** Names these trials. Run again under the same name, as after a crash, they repeat no finished task. */
  id?: string;
  /** For each `solve` and each `evaluate`. Default: 600. */
  timeoutSeconds?: number;
}

/** A library of their own, so that trials settle no split of a library that evolves. */
const LIBRARY = 'benchmark-trials';

export async function runOnEngine(
  modules: { agent: ModuleReference; benchmark: ModuleReference },
  tasks: readonly Task[],
  options: TrialOptions,
): Promise<Observation[]> {
  const { cwd, workspace, budget, sandbox, concurrency, timeoutSeconds, id, onProgress, signal } = options;
  const settled = (reference: ModuleReference): ModuleOptions => {
    const given = optionsOf(reference);
    return { timeoutSeconds, ...given, ...(id !== undefined && { version: `${given.version ?? ''}/${id}` }) };
  };
  const benchmark = {
    ...named('adapter', settled(modules.benchmark)),
    tasks: { train: [...tasks] },
    limit: tasks.length,
  };
  const config: RatchetConfig = {
    name: LIBRARY,
    data: { benchmark, split: { validation: 1 } },
    artifacts: { [WORKSPACE]: { strategy: 'file-tree', path: workspace, mount: WORKSPACE } },
    agent: named('evolvable', settled(modules.agent)),
    budget: budget ?? { calls: Math.max(FEWEST_CALLS, tasks.length) },
    sandbox,
    concurrency,
  };
  const ratchet = await connect(options);
  const evaluation = await ratchet.evaluate(config, { cwd, ref: 'file', onProgress, signal });
  const scored = new Map(evaluation.tasks.map((each) => [each.id, each]));
  const rows = rowsOf(tasks, {}, true);
  return tasks.map((task, index) => {
    const result = scored.get(required(rows[index], 'row').id);
    return result ? observationOf(task, result) : failed(task, 'engine', whyUnscored(evaluation));
  });
}

/** Feedback that is not the bridge's JSON is the engine's own account of a crash or a broken limit. */
function observationOf(task: Task, { output, feedback }: EvaluatedTask): Observation {
  if (output === '') return failed(task, 'solve', feedback.replace(/^The agent failed: /, ''));
  const trajectory = parseJson(output) as Trajectory | undefined;
  const verdict = parseJson(feedback);
  if (trajectory === undefined || !isRecord(verdict)) return failed(task, 'evaluate', feedback, trajectory);
  return { task, trajectory, ...(verdict as unknown as Verdict) };
}

function whyUnscored({ id, status, error, pauseReason }: Evaluation): string {
  if (status === 'completed') return 'the budget ended before this task';
  return `the evaluation ${id} is ${status}: ${error ?? pauseReason ?? 'it was stopped'}`;
}
