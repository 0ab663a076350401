import { resolve } from 'node:path';
import { range } from '../../core/collections';
import { InputError, messageOf, required } from '../../core/errors';
import { DEFAULT_HOOK_TIMEOUT_SECONDS } from '../../infra/hooks/outcome';
import { benchmarkAt } from './benchmark-data';
import { runOnEngine, type TrialOptions } from './engine-trials';
import { requireMethods } from './load';
import { failed, judge, solve, type Limits } from './observe';
import { isReference, optionsOf } from './references';
import { divide, requireTasks, tasksOf } from './task-rows';
import type { BenchmarkAdapter, Evolvable, ModuleReference, Observation, Task } from './types';

const LOCAL_OPTIONS = ['concurrency', 'timeoutSeconds', 'signal'];
const DEFAULT_CONCURRENCY = 4;

/**
 * Runs an agent on a benchmark's tasks. Objects run in this process and need no server. Module references run
 * in sandboxes on the engine: embedded, or on the cluster that `TEMPORAL_ADDRESS` or `RATCHET_URL` names.
 */
export class TrialRunner<Agent extends Evolvable | ModuleReference = Evolvable> {
  constructor(
    readonly agent: Agent,
    readonly benchmark: Agent extends ModuleReference ? ModuleReference : BenchmarkAdapter,
    private readonly options: TrialOptions = {},
  ) {
    if (isReference(agent) !== isReference(benchmark))
      throw new InputError('the agent and the benchmark must both be objects, or both module references');
    const { concurrency = 1, timeoutSeconds = 1 } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1)
      throw new InputError('concurrency must be a whole number above 0');
    if (!(timeoutSeconds > 0)) throw new InputError('timeoutSeconds must be above 0');
    if (isReference(agent)) return;

    requireMethods(agent, 'the agent', ['solve']);
    requireMethods(benchmark, 'the benchmark', ['getTasks', 'evaluate']);
    const idle = Object.entries(options).find(
      ([key, value]) => value !== undefined && !LOCAL_OPTIONS.includes(key),
    );
    if (idle) {
      throw new InputError(
        `"${idle[0]}" has no effect on objects, which take ${LOCAL_OPTIONS.join(', ')}. The engine needs module references.`,
      );
    }
  }

  async getTasks(split = 'train', limit = 5): Promise<Task[]> {
    const benchmark: BenchmarkAdapter | ModuleReference = this.benchmark;
    const adapter = isReference(benchmark)
      ? await benchmarkAt(resolve(this.options.cwd ?? '.'), optionsOf(benchmark).module)
      : benchmark;
    return tasksOf(adapter, split, limit);
  }

  /** A task that fails is returned with its `failure`, and never thrown. */
  async runSingle(task: Task): Promise<Observation> {
    return required((await this.runTasks([task]))[0], 'observation');
  }

  /** One observation for each task, in the tasks' order. */
  async runTasks(tasks: readonly Task[]): Promise<Observation[]> {
    if (requireTasks(tasks, 'runTasks').length === 0) return [];
    const { agent, benchmark } = this;
    return isReference(agent)
      ? runOnEngine({ agent, benchmark: benchmark as ModuleReference }, tasks, this.options)
      : runHere(agent, benchmark as BenchmarkAdapter, tasks, this.options);
  }
}

async function runHere(
  agent: Evolvable,
  benchmark: BenchmarkAdapter,
  tasks: readonly Task[],
  { concurrency = DEFAULT_CONCURRENCY, timeoutSeconds = DEFAULT_HOOK_TIMEOUT_SECONDS, signal }: TrialOptions,
): Promise<Observation[]> {
  const waiting = tasks.entries();
  const observations = new Array<Observation>(tasks.length);
  const slot = async (): Promise<void> => {
    // A signal for each slot, since Node warns of more than ten listeners on one.
    const limits: Limits = { timeoutSeconds, signal: AbortSignal.any(signal ? [signal] : []) };
    for (const [index, task] of waiting) {
      observations[index] = await solve(agent, divide(task, benchmark).shown, limits).then(
        (trajectory) => judge(benchmark, task, trajectory, limits),
        (error: unknown) => failed(task, 'solve', messageOf(error)),
      );
    }
  };
  await Promise.all(range(Math.min(concurrency, tasks.length)).map(slot));
  return observations;
}
