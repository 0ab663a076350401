import { nameOf } from '../../core/config/model-names';
import { withoutReasoning } from '../../core/artifacts/reply-text';
import { InputError, OperationError } from '../../core/errors';
import type { ModelSpec } from '../../core/run/spec';
import type { Score } from '../../core/scorers/score';
import { GRADE_SCHEMA, judgePrompt, parseJudgement } from '../../core/scorers/judge';
import { clipped } from '../../core/text';
import type { ModelReply, ModelRequest } from '../../infra/models/generate';
import { askModel, requestOf, type Call } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';
import type { Attempt } from './agents';

const ATTEMPTS = 3;
const lacksSchemas = new WeakSet<ModelSpec>();

/** Servers don't say whether they have structured output. A refusal costs nothing, so it is tried. */
async function askForGrade(
  { meter }: Step,
  call: Call,
  model: ModelSpec,
  request: ModelRequest,
): Promise<ModelReply> {
  if (model.responseFormat === undefined && !lacksSchemas.has(model)) {
    try {
      return await askModel(meter, call, { ...model, responseFormat: { schema: GRADE_SCHEMA } }, request);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      lacksSchemas.add(model);
    }
  }
  return askModel(meter, call, model, request);
}

/** A judge that gives no grade is asked again, and then the run pauses. Its silence is never a score. */
export async function judge(
  step: Step,
  { model, rubric }: { model: ModelSpec; rubric: string },
  { id, task }: Attempt,
  output: string,
  /** Tells this judge's replies from others' in the same rollout. */
  suffix = '',
): Promise<Score> {
  const request = requestOf(judgePrompt(rubric, task, output));
  const requestsBefore = step.meter.freshRequests;
  let [said, isCutOff] = ['', true];
  for (let attempt = 0; step.meter.freshRequests - requestsBefore < ATTEMPTS; attempt++) {
    const call = { id, part: `judge-${attempt}${suffix}`, again: attempt > 0 };
    const reply = await askForGrade(step, call, model, request);
    const grade = 'error' in reply ? undefined : parseJudgement(withoutReasoning(reply.text) ?? '');
    if (grade) return grade;
    isCutOff &&= 'truncated' in reply && reply.truncated;
    said = 'error' in reply ? reply.error : reply.text;
  }
  // Later on, one long reply is no reason to end a run that has been paid for.
  if (isCutOff && step.isPreflight)
    throw new InputError(
      `the judge's replies are cut off. Raise its maxTokens, which is ${model.maxTokens}.`,
    );
  throw new OperationError(
    `the judge (${nameOf(model)}) gave no score between 0 and 1 in ${ATTEMPTS} tries. It last said: ${JSON.stringify(clipped(said, 300))}`,
  );
}
