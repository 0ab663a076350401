import { z } from 'zod';
import { askHook, type HookRole } from '../../../activities/metering/ask-hook';
import type { Call } from '../../../activities/metering/ask-model';
import type { Step } from '../../../activities/metering/paid-step';
import { scoreInText } from '../../../activities/rollouts/scoring';
import { runInSandbox } from '../../../activities/sandboxes/run-in-sandbox';
import { NO_COST } from '../../../core/budget/usage';
import { InputError, required } from '../../../core/errors';
import { asText, type Json } from '../../../core/json';
import type { Hash } from '../../../core/names';
import type { CommandSpec, HookSpec } from '../../../core/run/spec';
import { clipped } from '../../../core/text';
import {
  fileOf,
  FOLDER,
  loadFiles,
  movedUnder,
  overlay,
  storeFiles,
  type FileTree,
} from '../../../infra/sandbox/file-tree';
import { SUPPORT_FOLDER } from '../../../infra/sandbox/sandbox';
import { metricsWanted } from '../features';
import type { Execution } from '../node';
import { joinLines, MOST_OUTPUT_CHARS } from '../prompts';
import { archiveOf, treeSpecOf } from './journal';

const DATA = '.data';

/** Each job has its own copy of the data, outside the workspace. It is made writable again so that it can be wiped. */
const WITH_DATA = `data=$(cd ${SUPPORT_FOLDER}/${DATA} && pwd) && chmod -R a-w "$data" && rm -rf input && ln -s "$data" input || exit
"$@"; status=$?; chmod -R u+w "$data"; exit $status`;

interface Evaluation extends Pick<Execution, 'score' | 'metrics'> {
  feedback?: Json;
  unusable?: string;
}

const evaluationSchema = z.object({
  score: z.preprocess((score) => (isNonFinite(score) ? null : score), z.number().nullable()),
  feedback: z.json().optional(),
  unusable: z.string().optional(),
});

/** What is not a finite number can't be placed on a grid, and counts as not reported. */
const metricsSchema = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((metrics) =>
    Object.fromEntries(
      Object.entries(metrics ?? {}).filter((entry): entry is [string, number] => Number.isFinite(entry[1])),
    ),
  );

function isNonFinite(score: unknown): boolean {
  return typeof score === 'number'
    ? !Number.isFinite(score)
    : typeof score === 'string' && /^[-+]?(nan|inf(inity)?)$/i.test(score);
}

/** Runs the program, the evaluator, or one after the other, each in a sandbox of its own. It is one call. */
export async function execute(step: Step, id: Hash, code: string): Promise<Execution> {
  const { program, evaluator, artifact } = treeSpecOf(step);
  const { mount } = required(step.spec.artifacts[artifact], 'program');
  const given: FileTree = new Map([
    [mount, fileOf(code, 0o755)],
    ['working', { mode: FOLDER | 0o755, content: Buffer.alloc(0) }],
  ]);
  const ran = program && (await runProgram(step, { id, part: 'program', opens: 'rollout' }, program, given));
  if (evaluator === undefined || ran?.exception !== undefined) return required(ran, 'run');

  const call: Call = { id, part: 'evaluator', opens: ran ? undefined : 'rollout' };
  // `metrics` is read only where an archive needs it, so that any other evaluator may put what it likes there.
  const needsMetrics = metricsWanted(archiveOf(step)).length > 0;
  const schema = needsMetrics ? evaluationSchema.extend({ metrics: metricsSchema }) : evaluationSchema;
  const role: HookRole<Evaluation> = { name: 'evaluator', reply: schema, fromText: scoreInText };
  const reply = await askHook(step, call, withData(step, evaluator), role, {
    json: { rendered: code, output: ran?.output },
    text: code,
    // The program may have rewritten itself, and it is the node's code that is scored.
    workspace: async () => overlay(await loadFiles(step.archive, ran?.files), given),
    support: () => dataOf(step),
  });
  const outcome = (score: number | null, said: string, exception?: string): Execution => {
    const output = clipped(joinLines(ran?.output, said), MOST_OUTPUT_CHARS);
    return { score, output, exception, analysis: '', files: ran?.files };
  };
  if ('error' in reply) return outcome(null, reply.error, summaryOf(reply.error));
  if (reply.unusable !== undefined)
    throw new InputError(`the evaluator can't be used: ${clipped(reply.unusable, 1500)}`);
  const exception = reply.score === null ? 'its score is not a finite number' : undefined;
  return {
    ...outcome(reply.score, asText(reply.feedback), exception),
    // What an evaluator leaves beside a program's own files may hold the answers.
    files: ran ? ran.files : reply.workspace,
    metrics: reply.metrics,
  };
}

async function runProgram(
  step: Step,
  call: Call,
  program: CommandSpec,
  workspace: FileTree,
): Promise<Execution> {
  const { value } = await step.meter.pay<Execution>({ ...call, most: NO_COST }, async (signal) => {
    const support = overlay(await loadFiles(step.archive, program.files), await dataOf(step));
    const { command: argv, timeoutSeconds } = withData(step, program);
    const { stdout, stderr, crash, exceeded, files } = await runInSandbox(step, {
      argv,
      workspace,
      support,
      timeoutSeconds,
      signal,
      env: { PYTHONUNBUFFERED: '1' },
    });
    const execution = {
      score: null,
      output: joinLines(
        clipped(stdout.trimEnd(), 0.6 * MOST_OUTPUT_CHARS),
        clipped(stderr.trimEnd(), 0.4 * MOST_OUTPUT_CHARS),
      ),
      exception:
        crash && (exceeded || stderr.trim() === '' ? crash.replace(/: [\s\S]*/, '') : summaryOf(stderr)),
      analysis: '',
      files: files && (await storeFiles(step.archive, files)),
    };
    return { value: execution, cost: NO_COST };
  });
  return value;
}

/** The line that names the error, which most languages print last. */
function summaryOf(trace: string): string {
  const lines = trace.trim().split('\n');
  const named = lines.findLast((line) => /^[\w.]*(Error|Exception)\b/.test(line));
  return clipped(named ?? lines.at(-1) ?? '', 300);
}

function withData<Hook extends HookSpec>(step: Step, hook: Hook): Hook {
  if (hook.kind !== 'command' || treeSpecOf(step).data === undefined) return hook;
  return {
    ...hook,
    label: hook.label ?? hook.command.join(' '),
    command: ['/bin/sh', '-c', WITH_DATA, 'sh', ...hook.command],
  };
}

async function dataOf(step: Step): Promise<FileTree> {
  return movedUnder(DATA, await loadFiles(step.archive, treeSpecOf(step).data));
}
