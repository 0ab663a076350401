import { connect, type EvaluateOptions, type Evaluation, type Explanation } from '../../client';
import { InputError } from '../../core/errors';
import { dollars, oneLine, spending, whole } from '../../core/figures';
import { asText } from '../../core/json';
import { counted } from '../../core/text';
import { configFrom } from '../config-flags';
import { EXIT, exitCodeOf } from '../exit-codes';
import type { ConfigFlags, JsonFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { tasksAsCsv } from '../output/rows';
import { effectCell } from '../output/summary';
import { answer, print, say, table } from '../output/terminal';

type Flags = ConfigFlags & JsonFlag & EvaluateOptions & { minScore?: number; csv?: boolean };

export async function evaluate(path: string | undefined, flags: Flags): Promise<number> {
  const { ref, split, limit, minScore } = flags;
  if (minScore !== undefined && (minScore < 0 || minScore > 1))
    throw new InputError('--min-score must be between 0 and 1');
  const [config, options] = await configFrom(path, flags);
  const signal = interruptSignal();
  const ratchet = await connect();
  const evaluation = await ratchet.evaluate(config, { ...options, ref, split, limit, signal });
  if (flags.csv) print(tasksAsCsv(await (await ratchet.run(evaluation.id)).tasks()));
  else answer(flags.json, evaluation, () => describeTasks(evaluation));

  const { complete, score } = evaluation;
  const unfinished = exitCodeOfUnfinished(evaluation, signal);
  if (unfinished !== undefined) return unfinished;
  if (!complete) say('warning: the budget ended before every task was scored');
  if (minScore === undefined || (complete && (score ?? 0) >= minScore - 1e-9)) return EXIT.done;
  say(`The score does not reach --min-score ${minScore}`);
  return EXIT.failed;
}

/** Says why, if it didn't complete. */
function exitCodeOfUnfinished(result: Evaluation | Explanation, signal: AbortSignal): number | undefined {
  if (result.status === 'completed') return undefined;
  say(`The evaluation is ${result.status}: ${result.error ?? result.pauseReason ?? 'it was stopped'}`);
  return signal.aborted ? EXIT.interrupted : exitCodeOf(result) || EXIT.failed;
}

function describeTasks({ id, tasks, score, measures = {}, split, usage }: Evaluation): string {
  const rows = tasks.map((task) => [
    oneLine(task.id, 16),
    task.score.toFixed(2),
    task.cached ? 'cached' : task.cost.usd > 0 ? dollars(task.cost.usd) : `${whole(task.cost.tokens)} tokens`,
    oneLine(task.input, 40),
    oneLine(asText(task.expected), 24),
    oneLine(task.output || task.feedback, 60),
  ]);
  const mean = `Mean score ${score?.toFixed(3) ?? 'unknown'} on ${counted(tasks.length, `${split} task`)}, for ${spending(usage)}`;
  const named = Object.entries(measures).map(([name, value]) => `  ${name} ${Number(value.toPrecision(3))}`);
  const next = tasks.some((task) => task.score < 1) ? [`Next: ratchet failures ${id}`] : [];
  return `${table([['TASK', 'SCORE', 'COST', 'INPUT', 'EXPECTED', 'OUTPUT'], ...rows])}\n\n${[mean, ...named, ...next].join('\n')}`;
}

export async function explain(path: string | undefined, flags: Flags): Promise<number> {
  const [config, options] = await configFrom(path, flags);
  const signal = interruptSignal();
  const explanation = await (await connect()).explain(config, { ...options, ref: flags.ref, signal });
  answer(flags.json, explanation, () => describeParts(explanation));
  return exitCodeOfUnfinished(explanation, signal) ?? EXIT.done;
}

function describeParts({ parts, usage }: Explanation): string {
  const rows = parts.map((part) => [
    effectCell(part) || 'not left out',
    part.artifact,
    oneLine(part.text, 80),
  ]);
  const key = 'An effect is how much the mean score falls without the part, with its 95% interval.';
  return `${table([['EFFECT', 'ARTIFACT', 'PART'], ...rows])}\n\n${key} It took ${spending(usage)}.`;
}
