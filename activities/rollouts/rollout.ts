import type { Contents, Snapshot } from '../../core/artifacts/artifact';
import { InputError, required } from '../../core/errors';
import { SHARED_ROLLOUT_QUEUE, type Hash } from '../../core/names';
import { tidyTrace } from '../../core/proposer/trace';
import type { RunSpec } from '../../core/run/spec';
import type { Score } from '../../core/scorers/score';
import { substanceOf, type StoredTask } from '../../core/tasks/task';
import { clipped } from '../../core/text';
import type { Draw } from '../../core/trial/draws';
import { metrics } from '../../infra/metrics/metrics';
import { Claim } from '../../infra/runs/claims';
import { readSummary, summaryKey, type RolloutSummary, type StoredSummary } from '../../infra/runs/journal';
import { Archive } from '../../infra/store/archive';
import { hashValue } from '../../infra/store/hashing';
import { MemoryStore } from '../../infra/store/memory-store';
import { methodOf } from '../../methods/registry';
import type { Step } from '../metering/paid-step';
import { readContents } from '../runs/run-context';
import { environmentOf } from '../sandboxes/run-in-sandbox';
import { tampering, workspaceAt } from '../../infra/runs/workspaces';
import type { Answer, Attempt } from './agents';
import { failedTests } from './frozen-tests';
import { runHook } from './hook-agent';
import { measuresOf } from './measures';
import { runModel } from './model-agent';
import { scoreOutput } from './scoring';

export interface Rollout extends RolloutSummary {
  id: Hash;
}

const MOST_FEEDBACK_CHARS = 20_000;

const localClaims = new Archive(new MemoryStore(), 'local');

/** No other process can want this run's rollouts, so claiming them takes no write. */
function isPrivate({ rolloutQueue, cacheScope, evaluator }: RunSpec): boolean {
  return rolloutQueue !== SHARED_ROLLOUT_QUEUE && cacheScope !== evaluator;
}

/** One scored rollout: from the cache if it has been made, from its journal as far as that goes, or else fresh. */
export async function rollout(
  step: Step,
  snapshot: Snapshot,
  task: StoredTask,
  draw: Draw,
  /** The snapshot's, if they are not in the store. */
  contents?: Contents,
): Promise<Rollout> {
  const { archive, meter, spec } = step;

  // Hooks are shown the task's id, so it is part of the content; its position and split are not.
  const id = hashValue([
    spec.cacheScope,
    await environmentOf(step),
    snapshot,
    task.id,
    substanceOf(task),
    draw.id,
  ]);
  const claim = draw.shared
    ? new Claim(isPrivate(spec) ? localClaims : archive, id, meter.terms.payer)
    : undefined;

  let summary = await readSummary(archive, id);
  try {
    while (summary === undefined && claim && !(await claim.tryToTake())) {
      meter.yieldIfDue();
      summary = await readSummary(archive, id);
    }
    summary ??= await perform(step, { id, task, contents: contents ?? (await readContents(step, snapshot)) });
  } finally {
    await claim?.release();
  }
  const { bills, ...result } = summary;
  meter.adopt(id, bills);
  return { id, ...result };
}

async function perform(step: Step, attempt: Attempt): Promise<StoredSummary> {
  const { id, task } = attempt;
  const began = Date.now();
  try {
    const answer = await runAgent(step, attempt);
    const agentMs = Date.now() - began;
    const scored: Score =
      'error' in answer
        ? { score: 0, feedback: `The agent failed: ${answer.error}` }
        : await scoreOutput(step, attempt, answer);
    metrics.rollouts.inc({ outcome: 'error' in answer ? 'failed' : 'scored' });
    return await step.meter.store<StoredSummary>(summaryKey(id), {
      task: task.id,
      output: answer.output ?? '',
      score: scored.score,
      feedback: clipped(scored.feedback ?? '', MOST_FEEDBACK_CHARS),
      agentFailed: 'error' in answer,
      stages: scored.stages ?? ('error' in answer ? undefined : answer.stages),
      measures: measuresOf(step, attempt, answer, scored, agentMs),
      trace: tidyTrace(answer.trace ?? [], attempt.contents),
      ms: Date.now() - began,
      agentMs,
      bills: step.meter.billsOf(id),
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(`task ${task.id}: ${error.message}`) : error;
  }
}

async function runAgent(step: Step, attempt: Attempt): Promise<Answer> {
  const agent =
    methodOf(step.spec).roles?.agentFor?.(step.spec, attempt.contents) ?? required(step.spec.agent, 'agent');
  const { artifacts } = step.spec;
  const failure = await failedTests(step, attempt.contents);
  if (failure !== undefined) return { error: failure };

  const answer = await (agent.kind === 'model'
    ? runModel(step, agent, attempt)
    : runHook(step, agent, attempt));
  if ('error' in answer || !Object.values(artifacts).some(({ frozenFiles }) => frozenFiles?.length))
    return answer;
  const given = await workspaceAt(step, attempt);
  const error = tampering(step, given, await workspaceAt(step, attempt, answer.workspace));
  return error === undefined ? answer : { error, output: answer.output, trace: answer.trace };
}
