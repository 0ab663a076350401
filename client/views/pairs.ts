// A trial's tasks, with what each side made of them.
import { InputError, NotFoundError, required } from '../../core/errors';
import { asText } from '../../core/json';
import { isOfFamily } from '../../core/run/spec';
import type { Tally } from '../../core/statistics/tally';
import type { Split } from '../../core/tasks/task';
import { clipped } from '../../core/text';
import type { ResultRow, ScoredRollout } from '../../core/trial/assignment';
import { readSummary } from '../../infra/runs/journal';
import { shortTrialName } from '../../infra/runs/run-records';
import { TaskPages } from '../../infra/runs/task-pages';
import { eventsOf, pageOf, readEach, type Page, type RunSource } from './sources';

export const CHANGES = ['fixed', 'broken', 'same'] as const;
export type Change = (typeof CHANGES)[number];

export interface TrialRow {
  name: string;
  /** `final` is the sealed test, or an evaluation. */
  purpose: 'trial' | 'oracle' | 'rebase' | 'final';
  decision?: string;
  calls?: number;
  tally?: Tally;
}

export interface ShownTask {
  id: string;
  input: string;
  expected: string;
}

export interface Side {
  score: number;
  output: string;
  feedback: string;
  wasResumed: boolean;
}

export interface Pair {
  position: number;
  task: ShownTask;
  before?: Side;
  after: Side;
}

export interface Pairs extends Page<Pair> {
  split?: Split;
  change: Change;
  counts: Record<Change, number>;
}

type TaskReader = (row: ResultRow, most: number) => Promise<ShownTask>;

const PAIRS_IN_PAGE = 20;
const MOST_TRIALS = 500;
const MOST_CHARS_IN_LIST = 1500;

/** Latest first. */
export async function readTrials(source: RunSource): Promise<TrialRow[]> {
  const { finalTrial } = source.stored;
  const trials = (await eventsOf(source)).flatMap((event): TrialRow[] => {
    if (event.type !== 'trial') return [];
    const { trial, purpose, decision, calls, tally } = event;
    return [{ name: shortTrialName(trial), purpose, decision, calls, tally }];
  });
  if (finalTrial !== undefined) trials.push({ name: shortTrialName(finalTrial), purpose: 'final' });
  return trials.reverse().slice(0, MOST_TRIALS);
}

export async function resultsOf({ spec, records }: RunSource, trial: string): Promise<ResultRow[]> {
  if (isOfFamily(spec)) throw new InputError("a family's hidden scenarios are not shown");
  if (!/^trial-[\d.]+$/.test(trial)) throw new NotFoundError(`run ${spec.id} has no such trial`);
  return records.results(trial);
}

export async function taskReader({ archive, records }: RunSource): Promise<TaskReader> {
  const opening = await records.opening();
  const pages = opening && (await TaskPages.open(archive, opening.pages));
  return async ({ split, task }, most) => {
    const { id, input, expected } = await required(pages, 'tasks').task(split, task);
    return { id, input: clipped(input, most), expected: clipped(asText(expected), most) };
  };
}

export function changeIn({ before, after }: ResultRow): Change {
  if (before === undefined || before.score === after.score) return 'same';
  return after.score > before.score ? 'fixed' : 'broken';
}

/** With no `change`, the first kind that has any. */
export async function readPairs(
  source: RunSource,
  trial: string,
  change: Change | undefined,
  page: number,
): Promise<Pairs> {
  const [results, taskOf] = await Promise.all([resultsOf(source, trial), taskReader(source)]);
  const of = (kind: Change): ResultRow[] => results.filter((row) => changeIn(row) === kind);
  const counts = { fixed: of('fixed').length, broken: of('broken').length, same: of('same').length };
  const chosen = change ?? CHANGES.find((kind) => counts[kind] > 0) ?? 'fixed';
  const sideOf = async ({ rollout, score }: ScoredRollout): Promise<Side> => {
    const { output = '', feedback = '', bills = [] } = (await readSummary(source.archive, rollout)) ?? {};
    return {
      score,
      output: clipped(output, MOST_CHARS_IN_LIST),
      feedback: clipped(feedback, MOST_CHARS_IN_LIST),
      wasResumed: bills.some(({ resumed }) => resumed),
    };
  };
  const shown = pageOf(of(chosen), page, PAIRS_IN_PAGE);
  const rows = await readEach(shown.rows, async (row) => ({
    position: row.position,
    task: await taskOf(row, MOST_CHARS_IN_LIST),
    before: row.before && (await sideOf(row.before)),
    after: await sideOf(row.after),
  }));
  return { ...shown, rows, split: results[0]?.split, change: chosen, counts };
}
