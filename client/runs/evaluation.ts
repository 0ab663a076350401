import { mean } from 'es-toolkit/math';
import { snapshotOf } from '../../core/artifacts/artifact';
import { partsOf } from '../../core/artifacts/parts';
import { NO_COST, plus, type Cost } from '../../core/budget/usage';
import { groupBy, mapValuesAsync } from '../../core/collections';
import { required } from '../../core/errors';
import { canonicalJson, type Json } from '../../core/json';
import type { CardRecord } from '../../core/merge/card';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import { macroF1, predictionOf } from '../../core/scorers/macro-f1';
import { builtInOf } from '../../core/scorers/measures';
import type { Effect } from '../../core/statistics/effect';
import { agentCostOf, agentSecondsOf, readSummary } from '../../infra/runs/journal';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';

export interface EvaluatedTask {
  id: string;
  input: string;
  expected?: Json;
  output: string;
  score: number;
  feedback: string;
  /** Its named scores, and the costs that are held. */
  measures?: Record<string, number>;
  /** What the rollout cost when it was made. If it came from the cache, nothing was paid this time. */
  cost: Cost;
  cached: boolean;
  /** The agent's own part, without a judge's. */
  agent: Cost & { seconds: number };
}

interface Measurement extends Pick<StoredStatus, 'status' | 'error' | 'pauseReason' | 'usage'> {
  id: string;
}

export interface Evaluation extends Measurement {
  split: string;
  /** The mean over `tasks`, or their macro-F1; null if there are none. */
  score: number | null;
  statistic: 'mean' | 'macro-f1';
  /** The mean of each measure, over the tasks that have it. */
  measures?: Record<string, number>;
  /** False if the budget or a failure left tasks unscored. */
  complete: boolean;
  tasks: EvaluatedTask[];
}

export async function evaluationOf(
  archive: Archive,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<Evaluation> {
  const records = new RunRecords(archive, spec.id);
  const { split, limit = Infinity } = required(spec.settings.evaluation, 'evaluation');
  const opening = await records.opening();
  const pages = await records.tasks();
  const { finalTrial, status, error, pauseReason, usage } = stored;

  const tasks: EvaluatedTask[] = [];
  for (const row of finalTrial === undefined ? [] : await records.results(finalTrial)) {
    const { id, input, expected } = await required(pages, 'pages').task(split, row.task);
    const summary = required(await readSummary(archive, row.after.rollout), 'rollout');
    const { output, score, feedback, measures, bills } = summary;
    const agent = { ...agentCostOf(summary), seconds: agentSecondsOf(summary) };
    const cost = plus(NO_COST, ...bills.map((bill) => bill.cost));
    const cached = !bills.some(({ payer }) => payer.startsWith(`${finalTrial ?? ''}/`));
    tasks.push({ id, input, expected, output, score, feedback, measures, cost, cached, agent });
  }
  const statistic = builtInOf(spec.scorer) === 'macro-f1' ? 'macro-f1' : 'mean';
  const overall =
    statistic === 'macro-f1'
      ? macroF1(tasks.map(({ output, expected }) => predictionOf(output, expected)))
      : mean(tasks.map((task) => task.score));
  const score = tasks.length === 0 ? null : overall;
  const named = groupBy(
    tasks.flatMap((task) => Object.entries(task.measures ?? {})),
    ([name]) => name,
  );
  const means = [...named].map(([name, values]) => [name, mean(values.map(([, value]) => value))] as const);
  const measures = named.size > 0 ? Object.fromEntries(means) : undefined;
  const complete = tasks.length === Math.min(limit, opening?.sizes[split] ?? Infinity);
  return {
    id: spec.id,
    status,
    error,
    pauseReason,
    split,
    score,
    statistic,
    measures,
    complete,
    tasks,
    usage,
  };
}

export interface ExplainedPart {
  artifact: string;
  /** The paragraph, or the file's path. */
  text: string;
  /** How much the mean score falls without it, with a 95% interval. Null if it can't be left out, or never was. */
  effect: number | null;
  interval: [number, number] | null;
  tasks: number;
}

export interface Explanation extends Measurement {
  parts: ExplainedPart[];
}

export async function explanationOf(
  archive: Archive,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<Explanation> {
  const { status, error, pauseReason, usage, start, explanation = {} } = stored;
  const effects = new Map<string, Effect | undefined>();
  for (const [card, effect] of Object.entries(explanation))
    effects.set(canonicalJson((await archive.value<CardRecord>(card)).result), effect);
  const contents = await mapValuesAsync(snapshotOf(start?.head ?? {}), (blob) => archive.text(blob));
  const parts = (start ? partsOf(contents, spec.artifacts) : []).map(({ artifact, text, removal }) => ({
    artifact,
    text,
    effect: null,
    interval: null,
    tasks: 0,
    ...effects.get(canonicalJson(removal ?? null)),
  }));
  return { id: spec.id, status, error, pauseReason, parts, usage };
}
