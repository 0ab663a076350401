// A trial's tasks, with what each side made of them.
import { InputError, NotFoundError, required } from '../../core/errors';
import { asText } from '../../core/json';
import { isOfFamily } from '../../core/run/spec';
import type { Tally } from '../../core/statistics/tally';
import type { Task } from '../../core/tasks/task';
import { clipped } from '../../core/text';
import type { ResultRow, ScoredRollout } from '../../core/trial/assignment';
import { readSummary } from '../../infra/runs/journal';
import { shortTrialName } from '../../infra/runs/run-records';
import { readEach } from '../../infra/store/batches';
import { changeBetween } from '../results/attempts';
import { eventsOf, pageOf, type Page, type RunSource } from './sources';

export const CHANGES = ['fixed', 'broken', 'same'] as const;
export type Change = (typeof CHANGES)[number];

export interface TrialRow {
  name: string;
  purpose: 'trial' | 'oracle' | 'rebase';
  decision: string;
  calls: number;
  tally: Tally;
}

export interface ShownTask {
  id: string;
  input: string;
  expected: string;
}

export interface Side {
  rollout: string;
  score: number;
  output: string;
  feedback: string;
  /** From the text that the side stands for, in lines. */
  distance?: number;
}

export interface Pair {
  task: ShownTask;
  before?: Side;
  after?: Side;
}

export interface Pairs extends Page<Pair> {
  change: Change;
  counts: Record<Change, number>;
}

const PAIRS_IN_PAGE = 20;
const MOST_TRIALS = 500;
const MOST_CHARS_IN_LIST = 1500;

/** Latest first. */
export async function readTrials(source: RunSource): Promise<TrialRow[]> {
  const trials = (await eventsOf(source)).flatMap((event): TrialRow[] => {
    if (event.type !== 'trial') return [];
    const { trial, purpose, decision, calls, tally } = event;
    return [{ name: shortTrialName(trial), purpose, decision, calls, tally }];
  });
  return trials.reverse().slice(0, MOST_TRIALS);
}

async function resultsOf({ spec, records }: RunSource, trial: string): Promise<ResultRow[]> {
  if (isOfFamily(spec)) throw new InputError("a family's hidden scenarios are not shown");
  const rows = /^trial-[\d.]+$/.test(trial) ? await records.results(trial) : undefined;
  if (rows === undefined || rows.some(({ split }) => split === 'test'))
    throw new NotFoundError(`run ${spec.id} has no such trial`);
  return rows;
}

export function shownTask(
  { id, input, expected }: Pick<Task, 'id' | 'input' | 'expected'>,
  most: number,
): ShownTask {
  return { id, input: clipped(input, most), expected: clipped(asText(expected), most) };
}

function changeIn({ before, after }: ResultRow): Change {
  return changeBetween(before ?? after, after);
}

/** With no `change`, the first kind that has any. */
export async function readPairs(
  source: RunSource,
  trial: string,
  change: Change | undefined,
  page: number,
): Promise<Pairs> {
  const [results, tasks] = await Promise.all([resultsOf(source, trial), source.records.tasks()]);
  const of = (kind: Change): ResultRow[] => results.filter((row) => changeIn(row) === kind);
  const counts = { fixed: of('fixed').length, broken: of('broken').length, same: of('same').length };
  const chosen = change ?? CHANGES.find((kind) => counts[kind] > 0) ?? 'fixed';
  const sideOf = async ({ rollout, score }: ScoredRollout): Promise<Side> => {
    const { output = '', feedback = '' } = (await readSummary(source.archive, rollout)) ?? {};
    return {
      rollout,
      score,
      output: clipped(output, MOST_CHARS_IN_LIST),
      feedback: clipped(feedback, MOST_CHARS_IN_LIST),
    };
  };
  const shown = pageOf(of(chosen), page, PAIRS_IN_PAGE);
  const rows = await readEach(shown.rows, async (row) => ({
    task: shownTask(await required(tasks, 'tasks').task(row.split, row.task), MOST_CHARS_IN_LIST),
    before: row.before && (await sideOf(row.before)),
    after: await sideOf(row.after),
  }));
  return { ...shown, rows, change: chosen, counts };
}
