import { askModel, requestOf } from '../../../activities/metering/ask-model';
import type { Step } from '../../../activities/metering/paid-step';
import { withoutReasoning } from '../../../core/artifacts/reply-text';
import { findJson } from '../../../core/json';
import type { Hash } from '../../../core/names';
import { clipped } from '../../../core/text';
import type { Execution } from '../node';
import { reviewPrompt } from '../prompts';
import { reviewSchema, scoreByReview } from '../review';
import { treeSpecOf } from './journal';

const ATTEMPTS = 3;
const MOST_ANALYSIS_CHARS = 2000;

export function isDecidedByReview(step: Step, { exception }: Execution): boolean {
  return treeSpecOf(step).evaluator === undefined && exception === undefined;
}

/** Adds a model's analysis, and the score if that is for the review to decide. */
export async function review(step: Step, id: Hash, code: string, execution: Execution): Promise<Execution> {
  const { reviewer, brief } = treeSpecOf(step);
  if (reviewer === undefined) return execution;
  const request = requestOf(reviewPrompt(brief, code, execution));
  const decides = isDecidedByReview(step, execution);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const opens = attempt === 1 ? 'review' : undefined;
    const reply = await askModel(step.meter, { id, part: `review-${attempt}`, opens }, reviewer, request);
    const text = 'error' in reply ? '' : (withoutReasoning(reply.text) ?? '');
    const found = reviewSchema.safeParse(findJson(text)).data;
    const analysis = clipped(found?.summary ?? text, MOST_ANALYSIS_CHARS);
    if (!decides) return { ...execution, analysis };
    if (found) return { ...execution, analysis, ...scoreByReview(found, execution.output, brief.direction) };
  }
  return { ...execution, exception: `the reviewer gave no usable review in ${ATTEMPTS} attempts` };
}
