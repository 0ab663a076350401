import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import type { Paid } from '../../core/budget/metering';
import type { Hash } from '../../core/names';
import { addRepeats, NO_REPEATS, repeatsAmong, type Repeats } from '../../core/trial/determinism';
import { FIXED_DRAW, freshDraw } from '../../core/trial/draws';
import { paidStep, type PaidInput } from '../metering/paid-step';
import type { Services } from '../services';
import { rollout } from './rollout';
import { InputError } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import { blame, stagesOf } from '../../core/search/spreading';

export interface TrainingResult {
  task: number;
  rollout: Hash;
  score: number;
  agentFailed: boolean;
  /** With `parallel: pipeline`: the stage at fault. */
  blamed?: string;
  /** The length of its input, and how long it took; 0 if it came from the journal. */
  chars: number;
  ms: number;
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
      const [began, requests] = [Date.now(), step.meter.freshRequests];
      const { id, score, agentFailed, stages } = await rollout(
        step,
        snapshot,
        task,
        input.deterministic ? FIXED_DRAW : freshDraw(payer, index),
      );
      const ms = step.meter.freshRequests > requests ? Date.now() - began : 0;
      const blamed = agentFailed ? undefined : blameFor(step.spec, score, stages);
      batch.results.push({
        task: position,
        rollout: id,
        score,
        agentFailed,
        blamed,
        chars: task.input.length,
        ms,
      });
      if (!input.spotChecks.includes(index)) continue;
      const again = await rollout(step, snapshot, task, freshDraw(payer, index, 'again'));
      batch.repeats = addRepeats(batch.repeats, repeatsAmong([score, again.score]));
    }
  });
}

function blameFor(
  { settings, artifacts }: RunSpec,
  score: number,
  stages: Record<string, number> | undefined,
): string | undefined {
  if (settings.parallel !== 'pipeline' || score >= settings.solvedAt) return undefined;
  const order = stagesOf(artifacts);
  if (stages && Object.keys(stages).every((id) => order.includes(id)))
    return blame(order, stages, settings.solvedAt);
  throw new InputError(
    `"parallel: pipeline" needs the agent or the scorer to reply with "stages": a score for any of ${order.join(', ')}`,
  );
}
