import { askModel, requestOf } from '../../../activities/metering/ask-model';
import { paidStep, type PaidInput } from '../../../activities/metering/paid-step';
import type { Services } from '../../../activities/services';
import { withoutReasoning } from '../../../core/artifacts/reply-text';
import type { Paid } from '../../../core/budget/metering';
import { stepName } from '../../../core/names';
import { hashValue } from '../../../infra/store/hashing';
import { isBetter } from '../node';
import { reportPrompt } from '../prompts';
import type { RerunPlan, Reruns } from '../records';
import { execute } from './execute';
import { recall, treeSpecOf } from './journal';
import { review } from './review';

/** The search picked the winner for its score, which may have been luck. Nodes are run again until one keeps its lead. */
export function rerunBest(services: Services, input: PaidInput<{ plan: RerunPlan }>): Promise<Paid<Reruns>> {
  const done: Reruns = { reruns: [] };
  return paidStep(services, input, done, async (step) => {
    const { brief, evaluator, reporter } = treeSpecOf(step);
    const idOf = (...parts: unknown[]): string =>
      hashValue([step.spec.cacheScope, stepName(input.run, 'trial-2', 1), ...parts]);
    let winner: { number: number; code: string; score: number } | undefined;
    for (const { number, ...mark } of input.plan.finalists) {
      if (!isBetter(brief.direction, mark.score, winner?.score)) break;
      const code = await step.archive.text(mark.code);
      const execution = await execute(step, idOf('run', number), code);
      const { score, files } = evaluator
        ? execution
        : await review(step, idOf('review', number), code, execution);
      done.reruns.push({ node: number, score, files });
      if (score !== null && isBetter(brief.direction, score, winner?.score)) winner = { number, code, score };
    }
    done.isComplete = true;
    if (winner === undefined || reporter === undefined) return;

    const prompt = reportPrompt(brief, await recall(step, input.plan.memory), winner);
    const call = { id: idOf('report', winner.number), part: 'report', opens: 'review' } as const;
    const reply = await askModel(step.meter, call, reporter, requestOf(prompt));
    const report = 'error' in reply ? null : withoutReasoning(reply.text);
    if (report) done.report = await step.archive.putBlob(report);
  });
}
