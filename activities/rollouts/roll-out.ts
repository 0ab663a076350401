import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import type { Paid } from '../../core/budget/metering';
import type { Hash } from '../../core/names';
import { addRepeats, NO_REPEATS, repeatsAmong, type Repeats } from '../../core/trial/determinism';
import { FIXED_DRAW, freshDraw } from '../../core/trial/draws';
import { paidStep, type PaidInput } from '../metering/paid-step';
import type { Services } from '../services';
import { rollout } from './rollout';

export interface TrainingResult {
  task: number;
  rollout: Hash;
  score: number;
  agentFailed: boolean;
}

interface Batch {
  head: Head;
  tasks: number[];
  /** Which of the batch, by index, are rolled out twice to see whether the agent repeats itself. */
  spotChecks: number[];
  deterministic: boolean;
}

/** Rolls out and scores training tasks on a head. */
export function rollOut(
  services: Services,
  input: PaidInput<Batch>,
): Promise<Paid<{ results: TrainingResult[]; repeats: Repeats }>> {
  const batch = { results: [] as TrainingResult[], repeats: NO_REPEATS };
  const [snapshot, { payer }] = [snapshotOf(input.head), input.terms];
  return paidStep(services, input, batch, async (step) => {
    for (const [index, position] of input.tasks.entries()) {
      const task = await step.tasks.task('train', position);
      const { id, score, agentFailed } = await rollout(
        step,
        snapshot,
        task,
        input.deterministic ? FIXED_DRAW : freshDraw(payer, index),
      );
      batch.results.push({ task: position, rollout: id, score, agentFailed });
      if (!input.spotChecks.includes(index)) continue;
      const again = await rollout(step, snapshot, task, freshDraw(payer, index, 'again'));
      batch.repeats = addRepeats(batch.repeats, repeatsAmong([score, again.score]));
    }
  });
}
