// A run's tasks before and after, and its failures, cut to a size that a page can hold and filter by itself.
import { clamp } from 'es-toolkit/math';
import { pick } from 'es-toolkit/object';
import type { Split } from '../../core/tasks/task';
import { clipped } from '../../core/text';
import {
  failuresOf,
  taskRowsOf,
  worstFirst,
  type Failures,
  type TaskRow,
  type TaskSide,
} from '../results/task-rows';
import { shownTask, type Pair, type Side } from './pairs';
import type { RunSource } from './sources';

export interface ListedTask extends Pair, Pick<TaskRow, 'change' | 'failure'> {
  split: Split;
}

export interface TaskList extends Pick<Failures, 'sealed'> {
  /** Broken tasks first, then those that still fail, then the fixed. */
  rows: ListedTask[];
  omitted: number;
}

export interface FailureList extends Pick<Failures, 'tasks' | 'failing' | 'confusion'> {
  groups: { kind: string; tasks: number }[];
  suspects: (Pair['task'] & { answer: string; variants: number })[];
  allSuspects: number;
}

const MOST = { tasks: 20_000, groups: 50, suspects: 100 };
/** All of a list's texts together. The transcript has each of them whole. */
const LIST_CHARS = 6_000_000;
const CHARS = { fewest: 100, most: 1500 };
const TEXTS_IN_ROW = 6;

export async function readTasks(source: RunSource): Promise<TaskList> {
  const { tasks, sealed } = await taskRowsOf(source);
  const shown = tasks.filter(({ before, after }) => before ?? after).sort(worstFirst);
  const kept = shown.slice(0, MOST.tasks);
  const chars = clamp(Math.floor(LIST_CHARS / TEXTS_IN_ROW / kept.length), CHARS.fewest, CHARS.most);
  const sideOf = (side: TaskSide | null): Side | undefined =>
    side
      ? {
          ...pick(side, ['rollout', 'score', 'distance']),
          output: clipped(side.output, chars),
          feedback: clipped(side.feedback, chars),
        }
      : undefined;
  const rows = kept.map((row) => ({
    ...pick(row, ['split', 'change', 'failure']),
    task: shownTask(row, chars),
    before: sideOf(row.before),
    after: sideOf(row.after),
  }));
  return { rows, omitted: shown.length - kept.length, sealed };
}

export async function readFailures(source: RunSource): Promise<FailureList> {
  const { tasks, failing, confusion, groups, suspects } = await failuresOf(source);
  return {
    tasks,
    failing,
    confusion,
    groups: groups.slice(0, MOST.groups).map(({ kind, tasks: ids }) => ({ kind, tasks: ids.length })),
    suspects: suspects.slice(0, MOST.suspects).map((row) => ({
      ...shownTask(row, CHARS.most),
      answer: clipped(row.answer, CHARS.most),
      variants: row.variants,
    })),
    allSuspects: suspects.length,
  };
}
