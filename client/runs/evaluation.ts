import { sum } from 'es-toolkit/math';
import { NO_COST, plus, type Cost, type Usage } from '../../core/budget/usage';
import { required } from '../../core/errors';
import type { Json } from '../../core/json';
import type { RunSpec } from '../../core/run/spec';
import type { Status, StoredStatus } from '../../core/run/stored-status';
import { readSummary } from '../../infra/runs/journal';
import { RunRecords } from '../../infra/runs/run-records';
import { TaskPages } from '../../infra/runs/task-pages';
import type { Archive } from '../../infra/store/archive';

export interface EvaluatedTask {
  id: string;
  input: string;
  expected?: Json;
  output: string;
  score: number;
  feedback: string;
  /** What the rollout cost when it was made. If it came from the cache, nothing was paid this time. */
  cost: Cost;
  cached: boolean;
}

export interface Evaluation {
  id: string;
  status: Status;
  error?: string;
  pauseReason?: string;
  split: string;
  /** The mean over `tasks`; null if there are none. */
  score: number | null;
  /** False if the budget or a failure left tasks unscored. */
  complete: boolean;
  tasks: EvaluatedTask[];
  usage: Usage;
}

export async function evaluationOf(
  archive: Archive,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<Evaluation> {
  const records = new RunRecords(archive, spec.id);
  const { split, limit = Infinity } = required(spec.settings.evaluation, 'evaluation');
  const opening = await records.opening();
  const pages = opening && (await TaskPages.open(archive, opening.pages));
  const { finalTrial, status, error, pauseReason, usage } = stored;

  const tasks: EvaluatedTask[] = [];
  for (const row of finalTrial === undefined ? [] : await records.results(finalTrial)) {
    const { id, input, expected } = await required(pages, 'pages').task(split, row.task);
    const { output, score, feedback, bills } = required(
      await readSummary(archive, row.after.rollout),
      'rollout',
    );
    const cached = !bills.some(({ payer }) => payer.startsWith(`${finalTrial ?? ''}/`));
    tasks.push({
      id,
      input,
      expected,
      output,
      score,
      feedback,
      cost: plus(NO_COST, ...bills.map((bill) => bill.cost)),
      cached,
    });
  }
  const score = tasks.length === 0 ? null : sum(tasks.map((task) => task.score)) / tasks.length;
  const complete = tasks.length === Math.min(limit, opening?.sizes[split] ?? Infinity);
  return { id: spec.id, status, error, pauseReason, split, score, complete, tasks, usage };
}
