// Rolls out some variants and waits for their scores, where a decision can't be made without them.
import { chunk } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import { hasRollouts, type Ended, type TaskResult, type Variant } from '../../core/search/search';
import { resultsIn, type Study } from './study';

/** Waits for some steps, and gives their logs. Fewer come back if the run ends first. */
export type Awaiter = (steps: number[]) => Promise<Ended[]>;

/** Each variant's results, spread over the slots. */
export async function scoresOf(
  study: Study,
  ended: Awaiter,
  variants: readonly Variant[],
): Promise<TaskResult[][]> {
  const calls = sum(variants.map(({ tasks }) => tasks.length));
  const size = Math.max(1, Math.min(study.tuning.stepCalls, Math.ceil(calls / study.search.budget().slots)));
  const steps = variants.map(({ edits, tasks }) =>
    chunk(tasks, size).map((some) => study.rollOut([{ edits, tasks: some }])),
  );
  const logs = new Map(
    (await ended(steps.flat())).filter(hasRollouts).map(({ step, log }) => [step.number, resultsIn(log)]),
  );
  return steps.map((numbers) => numbers.flatMap((number) => logs.get(number) ?? []));
}
