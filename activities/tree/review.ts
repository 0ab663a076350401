import { withoutReasoning } from '../../core/artifacts/reply-text';
import type { Hash } from '../../core/names';
import { clipped } from '../../core/text';
import type { Execution } from '../../core/tree/node';
import { reviewPrompt } from '../../core/tree/prompts';
import { reviewIn, scoreByReview } from '../../core/tree/review';
import { askModel, requestOf } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';
import { treeSpecOf } from './journal';

const ATTEMPTS = 3;
const MOST_ANALYSIS_CHARS = 2000;

/** Adds a model's analysis. It decides the score only where there is no evaluator, and the program didn't crash. */
export async function review(step: Step, id: Hash, code: string, execution: Execution): Promise<Execution> {
  const { reviewer, evaluator, brief } = treeSpecOf(step);
  if (reviewer === undefined) return execution;
  const request = requestOf(reviewPrompt(brief, code, execution));
  const decides = evaluator === undefined && execution.exception === undefined;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const reply = await askModel(
      step.meter,
      { id, part: `review-${attempt}`, opens: attempt === 1 ? 'review' : undefined },
      reviewer,
      request,
    );
    const text = 'error' in reply ? '' : (withoutReasoning(reply.text) ?? '');
    const found = reviewIn(text);
    const analysis = clipped(found?.summary ?? text, MOST_ANALYSIS_CHARS);
    if (!decides) return { ...execution, analysis };
    if (found) return { ...execution, analysis, ...scoreByReview(found, execution.output, brief.direction) };
  }
  return { ...execution, exception: `the reviewer gave no usable review in ${ATTEMPTS} attempts` };
}
