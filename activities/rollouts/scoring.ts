import { z } from 'zod';
import { share } from '../../core/config/building-blocks';
import { InputError, required } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import type { ScorerSpec } from '../../core/run/spec';
import { builtInScorers, type Score } from '../../core/scorers/built-in';
import { publicTask } from '../../core/tasks/task';
import { loadFiles, overlay, type FileTree } from '../../infra/sandbox/file-tree';
import type { Job } from '../../infra/sandbox/sandbox';
import { askHook, stagesSchema, type HookRole } from '../metering/ask-hook';
import type { Step } from '../metering/paid-step';
import { sampleOf } from '../proposals/brief';
import { runInSandbox } from '../sandboxes/run-in-sandbox';
import { REPORTING_ENV, scoreTestRun } from '../sandboxes/test-reports';
import { withGivenTests, workspaceAt } from '../sandboxes/workspaces';
import type { Attempt, Output } from './agents';
import { judge } from './judge';

/** What a plain program prints: its score on the first line, and feedback below. */
export function scoreInText(stdout: string): Score {
  const [first = '', ...rest] = stdout.trim().split('\n');
  return { score: first.trim() === '' ? NaN : Number(first), feedback: rest.join('\n') };
}

export const scorerRole: HookRole<{ score: number; feedback?: Json; stages?: Record<string, number> }> = {
  name: 'scorer',
  reply: z.object({ score: share, feedback: z.json().optional(), stages: stagesSchema }),
  fromText: scoreInText,
  onError(error) {
    throw new InputError(error);
  },
};

export async function scoreOutput(step: Step, attempt: Attempt, answer: Output): Promise<Score> {
  const { output } = answer;
  const { scorer } = step.spec;
  // A method may run the agent on a turn that has nothing to be scored against.
  if (scorer === undefined) return { score: 0 };
  const { id, task } = attempt;
  if (scorer.kind === 'built-in') {
    const labels = scorer.name === 'contains' ? (await sampleOf(step)).labels : undefined;
    return builtInScorers[scorer.name].score(output, required(task.expected, 'expected'), {
      ...scorer,
      labels,
    });
  }
  if (scorer.kind === 'judge') return judge(step, scorer, attempt, output);

  const withScorerFiles = async (left: Promise<FileTree>): Promise<FileTree> =>
    overlay(await left, await loadFiles(step.archive, task.scorerFiles));
  if (scorer.kind === 'command' && scorer.io === 'junit') {
    return step.meter.once({ id, part: 'scorer' }, async (signal) => {
      const workspace = await withScorerFiles(withGivenTests(step, attempt, answer.workspace));
      return runTests(step, scorer, { workspace, stdin: output, signal });
    });
  }
  const reply = await askHook(step, { id, part: 'scorer' }, scorer, scorerRole, {
    json: { task: publicTask(task), output },
    text: output,
    workspace: () => withScorerFiles(workspaceAt(step, attempt, answer.workspace)),
  });
  if ('error' in reply) throw new InputError(reply.error);
  return { score: reply.score, feedback: asText(reply.feedback), stages: reply.stages };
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
