import { z } from 'zod';
import { withoutReasoning } from '../../core/artifacts/reply-text';
import { share } from '../../core/config/building-blocks';
import { InputError, OutageError, required } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import type { ScorerSpec } from '../../core/run/spec';
import { builtInScorers, type Score } from '../../core/scorers/built-in';
import { judgePrompt, parseJudgement } from '../../core/scorers/judge';
import { publicTask } from '../../core/tasks/task';
import { askHook, type HookRole } from '../metering/ask-hook';
import { askModel, requestOf } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';
import type { Attempt } from './agents';

const JUDGE_ATTEMPTS = 3;

const scorerRole: HookRole<{ score: number; feedback?: Json }> = {
  name: 'scorer',
  reply: z.object({ score: share, feedback: z.json().optional() }),
  fromText(stdout) {
    const [first = '', ...rest] = stdout.trim().split('\n');
    return { score: first.trim() === '' ? NaN : Number(first), feedback: rest.join('\n') };
  },
  onError(error) {
    throw new InputError(error);
  },
};

export async function scoreOutput(step: Step, attempt: Attempt, output: string): Promise<Score> {
  const { scorer } = step.spec;
  const { id, task } = attempt;
  if (scorer.kind === 'built-in')
    return builtInScorers[scorer.name].score(output, required(task.expected, 'expected'), scorer);
  if (scorer.kind === 'judge') return judge(step, scorer, attempt, output);

  const json = { task: publicTask(task), output };
  const reply = await askHook(step, { id, part: 'scorer' }, scorer, scorerRole, { json, text: output });
  if ('error' in reply) throw new InputError(reply.error);
  return { score: reply.score, feedback: asText(reply.feedback) };
}

/** A judge that gives no grade is asked again. Its silence is never a score. */
async function judge(
  step: Step,
  { model, rubric }: Extract<ScorerSpec, { kind: 'judge' }>,
  { id, task }: Attempt,
  output: string,
): Promise<Score> {
  const request = requestOf(judgePrompt(rubric, task, output));
  const requestsBefore = step.meter.freshRequests;
  for (let attempt = 0; step.meter.freshRequests - requestsBefore < JUDGE_ATTEMPTS; attempt++) {
    const reply = await askModel(step.meter, { id, part: `judge-${attempt}` }, model, request);
    const grade = 'error' in reply ? undefined : parseJudgement(withoutReasoning(reply.text) ?? '');
    if (grade) return grade;
  }
  throw new OutageError(`the judge (${model.provider}/${model.id}) gives no score between 0 and 1`);
}
