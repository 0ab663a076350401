import { z } from 'zod';
import { share } from '../../core/config/building-blocks';
import { InputError, required } from '../../core/errors';
import { asText } from '../../core/json';
import type { ScorerSpec } from '../../core/run/spec';
import { kindOf, RUBRIC, scoreAssertions, testIn, type Assertion } from '../../core/scorers/assertions';
import { builtInScorers } from '../../core/scorers/built-in';
import type { SingleScorer } from '../../core/scorers/measures';
import type { Score } from '../../core/scorers/score';
import { publicTask } from '../../core/tasks/task';
import { loadFiles, overlay, type FileTree } from '../../infra/sandbox/file-tree';
import type { Job } from '../../infra/sandbox/sandbox';
import { askHook, stagesSchema, type HookRole } from '../metering/ask-hook';
import type { Step } from '../metering/paid-step';
import { checkReply } from '../policies/ruling';
import { sampleOf } from '../proposals/brief';
import { runInSandbox } from '../sandboxes/run-in-sandbox';
import { REPORTING_ENV, scoreTestRun } from '../sandboxes/test-reports';
import { withGivenTests, workspaceAt } from '../../infra/runs/workspaces';
import { withImages, type Attempt, type Output } from './agents';
import { judge } from './judge';

/** What a plain program prints: its score on the first line, and feedback below. */
export function scoreInText(stdout: string): Score {
  const [first = '', ...rest] = stdout.trim().split('\n');
  return { score: first.trim() === '' ? NaN : Number(first), feedback: rest.join('\n') };
}

const scoreSchema = z.object({
  score: share,
  feedback: z.json().optional(),
  stages: stagesSchema,
  measures: stagesSchema,
});

export const scorerRole: HookRole<z.output<typeof scoreSchema>> = {
  name: 'scorer',
  reply: scoreSchema,
  fromText: scoreInText,
  onError(error) {
    throw new InputError(error);
  },
};

export async function scoreOutput(step: Step, attempt: Attempt, answer: Output): Promise<Score> {
  const { scorer } = step.spec;
  // A method may run the agent on a turn that has nothing to be scored against.
  if (scorer === undefined) return { score: 0 };
  if (scorer.kind !== 'list') return scoreBy(step, scorer, attempt, answer, '');
  const scores: (Score & { name: string })[] = [];
  for (const [index, { name, scorer: each }] of scorer.scorers.entries())
    scores.push({ name, ...(await scoreBy(step, each, attempt, answer, `.${index + 1}`)) });
  return {
    ...required(scores[0], 'score'),
    feedback: scores.flatMap(({ name, feedback }) => (feedback ? `${name}: ${feedback}` : [])).join('\n'),
    measures: Object.fromEntries([
      ...scores.map(({ name, score }) => [name, score] as const),
      ...scores.flatMap(({ measures = {} }) =>
        Object.entries(measures).filter(([key]) => !scores.some(({ name }) => name === key)),
      ),
    ]),
  };
}

function scoreIn({ score, feedback, stages, measures }: z.output<typeof scoreSchema>): Score {
  return { score, feedback: asText(feedback), stages, measures };
}

/** `suffix` tells this scorer's replies from those of the others in a list. */
async function scoreBy(
  step: Step,
  scorer: SingleScorer,
  attempt: Attempt,
  answer: Output,
  suffix: string,
): Promise<Score> {
  const { output, isText } = answer;
  const { id, task } = attempt;
  const call = { id, part: `scorer${suffix}` };
  if (scorer.kind === 'built-in') {
    const labels = scorer.name === 'contains' ? (await sampleOf(step)).labels : undefined;
    return builtInScorers[scorer.name].score(output, required(task.expected, 'expected'), {
      ...scorer,
      labels,
      isText,
    });
  }
  if (scorer.kind === 'judge') return judge(step, scorer, attempt, output, suffix);
  if (scorer.kind === 'reported')
    return scoreIn(checkReply(scoreSchema, answer.reported ?? {}, 'the agent, with "scorer: reported",'));
  if (scorer.kind === 'assertions') {
    const test = testIn(required(task.expected, 'expected'));
    const grades = new Map<Assertion, Score>();
    const bare = { ...attempt, task: { ...task, expected: undefined } };
    for (const [index, assertion] of test.assert.entries()) {
      if (kindOf(assertion) !== RUBRIC) continue;
      const grader = { model: required(scorer.model, 'model'), rubric: asText(assertion.value) };
      grades.set(assertion, await judge(step, grader, bare, output, `${suffix}.${index + 1}`));
    }
    return scoreAssertions(output, test, grades);
  }

  const withScorerFiles = async (left: Promise<FileTree>): Promise<FileTree> =>
    overlay(await left, await loadFiles(step.archive, task.scorerFiles));
  if (scorer.kind === 'command' && scorer.io === 'junit') {
    return step.meter.once(call, async (signal) => {
      const workspace = await withScorerFiles(withGivenTests(step, attempt, answer.workspace));
      return runTests(step, scorer, { workspace, stdin: output, signal });
    });
  }
  const reply = await askHook(step, call, scorer, scorerRole, {
    json: { task: publicTask(await withImages(step, task)), output },
    text: output,
    workspace: () => withScorerFiles(workspaceAt(step, attempt, answer.workspace)),
  });
  if ('error' in reply) throw new InputError(reply.error);
  return scoreIn(reply);
}

/** The tests run the agent's code, so whatever stops them is the candidate's failure. */
async function runTests(
  step: Step,
  { command, files, timeoutSeconds }: Extract<ScorerSpec, { kind: 'command' }>,
  given: Pick<Job, 'workspace' | 'stdin' | 'signal'>,
): Promise<Score> {
  const job = { ...given, argv: command, support: await loadFiles(step.archive, files), timeoutSeconds };
  const result = await runInSandbox(step, { ...job, env: REPORTING_ENV });
  const score = result.files && (await scoreTestRun(given.workspace, result));
  return (
    score ?? { score: 0, feedback: `The tests gave no report: ${result.crash ?? 'they ended with status 0'}` }
  );
}
