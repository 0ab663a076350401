import type { Snapshot } from '../../core/artifacts/artifact';
import { InputError } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { StoredTask } from '../../core/tasks/task';
import { clipped } from '../../core/text';
import type { Draw } from '../../core/trial/draws';
import { Claim } from '../../infra/runs/claims';
import { readSummary, summaryKey, type RolloutSummary, type StoredSummary } from '../../infra/runs/journal';
import { hashValue } from '../../infra/store/hashing';
import type { Step } from '../metering/paid-step';
import { readContents } from '../runs/run-context';
import { runAgent, type Attempt } from './agents';
import { scoreOutput } from './scoring';

export interface Rollout extends RolloutSummary {
  id: Hash;
}

const MOST_FEEDBACK_CHARS = 20_000;

/** One scored rollout: from the cache if it has been made, from its journal as far as that goes, or else fresh. */
export async function rollout(
  step: Step,
  snapshot: Snapshot,
  task: StoredTask,
  draw: Draw,
): Promise<Rollout> {
  const { archive, meter, spec } = step;
  const { id: taskId, input, expected, meta, columns } = task;
  // Hooks are shown the task's id, so it is part of the content; its position and split are not.
  const id = hashValue([spec.cacheScope, snapshot, { taskId, input, expected, meta, columns }, draw.id]);
  const claim = draw.shared ? new Claim(archive, id, meter.terms.payer) : undefined;

  let summary = await readSummary(archive, id);
  try {
    while (summary === undefined && claim && !(await claim.tryToTake())) {
      meter.yieldIfDue();
      summary = await readSummary(archive, id);
    }
    summary ??= await perform(step, { id, task, contents: await readContents(step, snapshot) });
  } finally {
    await claim?.release();
  }
  const { bills, ...result } = summary;
  meter.adopt(id, bills);
  return { id, ...result };
}

async function perform(step: Step, attempt: Attempt): Promise<StoredSummary> {
  const { id, task } = attempt;
  try {
    const answer = await runAgent(step, attempt);
    const { score, feedback = '' } =
      'error' in answer
        ? { score: 0, feedback: `The agent failed: ${answer.error}` }
        : await scoreOutput(step, attempt, answer.output);
    return await step.archive.createOrAdopt<StoredSummary>(summaryKey(id), {
      task: task.id,
      output: answer.output ?? '',
      score,
      feedback: clipped(feedback, MOST_FEEDBACK_CHARS),
      agentFailed: 'error' in answer,
      bills: step.meter.billsOf(id),
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(`task ${task.id}: ${error.message}`) : error;
  }
}
