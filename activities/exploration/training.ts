import { snapshotOf } from '../../core/artifacts/artifact';
import { plus } from '../../core/budget/usage';
import { InputError, required } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import type { EpisodeLog, EpisodePlan, TrainingResult } from '../../core/search/episode';
import { blame, stagesOf } from '../../core/search/spreading';
import { repeatsAmong } from '../../core/trial/determinism';
import { FIXED_DRAW, freshDraw } from '../../core/trial/draws';
import type { Step } from '../metering/paid-step';
import { rollout } from '../rollouts/rollout';

/** Rolls out and scores one of an episode's tasks on the head. */
export async function rollOutTraining(
  step: Step,
  plan: EpisodePlan,
  index: number,
  log: EpisodeLog,
): Promise<TrainingResult> {
  const snapshot = snapshotOf(plan.head);
  const { payer } = step.meter.terms;
  const position = required(plan.tasks[index], 'task');
  const task = await step.tasks.task('train', position);
  const began = Date.now();
  const requests = step.meter.freshRequests;
  const draw = plan.repeatability === 'deterministic' ? FIXED_DRAW : freshDraw(payer, index);
  const { id, score, agentFailed, stages } = await rollout(step, snapshot, task, draw);
  const result = {
    task: position,
    rollout: id,
    score,
    agentFailed,
    blamed: agentFailed ? undefined : blameFor(step.spec, score, stages),
    chars: task.input.length,
    ms: step.meter.freshRequests > requests ? Date.now() - began : 0,
  };
  log.results.push(result);
  if (plan.spotChecks.includes(index)) {
    const again = await rollout(step, snapshot, task, freshDraw(payer, index, 'again'));
    log.repeats = plus(log.repeats, repeatsAmong([score, again.score]));
  }
  return result;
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
