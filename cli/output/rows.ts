// A run's tasks and failures, as tables and as CSV.
import { stringify } from 'csv-stringify/sync';
import type { Failures, TaskRows, TaskSide } from '../../client';
import { worstFirst } from '../../client/results/task-rows';
import { oneLine, whole } from '../../core/figures';
import { asText } from '../../core/json';
import type { ConfusionMatrix } from '../../core/results/failures';
import { counted } from '../../core/text';
import { table } from './terminal';

const MOST = { tasks: 50, groups: 12, examples: 3, suspects: 20, labels: 12 };

const TASK_COLUMNS = ['id', 'split', 'input', 'expected'];
const REPLY_COLUMNS = ['score', 'output', 'feedback', 'tokens', 'usd', 'seconds'];
const SIDE_COLUMNS = ['before', 'after'].flatMap((side) =>
  [...REPLY_COLUMNS, 'distance'].map((key) => `${side}.${key}`),
);

/** A cell that a spreadsheet would take for a formula gets an apostrophe before it. */
function csvOf(rows: object[], keys: string[]): string {
  const columns = keys.map((key) => ({
    key,
    header: key.replace('.', '_').replace(/[A-Z]/g, (big) => `_${big.toLowerCase()}`),
  }));
  return stringify(rows, { header: true, columns, escape_formulas: true, eof: false });
}

export function tasksAsCsv({ tasks }: TaskRows): string {
  return csvOf(tasks, [...TASK_COLUMNS, 'change', 'failure', 'tries', 'meanScore', ...SIDE_COLUMNS]);
}

export function rolloutsAsCsv({ tasks }: TaskRows): string {
  const rows = tasks.flatMap((task) => task.rollouts.map((rollout) => ({ ...task, ...rollout })));
  return csvOf(rows, [...TASK_COLUMNS, 'phase', ...REPLY_COLUMNS, 'rollout']);
}

export function sealedNote({
  id,
  sealed: { tasks, fixed, broken },
}: Pick<Failures, 'id' | 'sealed'>): string[] {
  const counts = `${counted(tasks, 'test row')} (${whole(fixed)} fixed, ${whole(broken)} broken)`;
  return tasks === 0
    ? []
    : [`Hidden: ${counts}. "ratchet spend-test ${id}" shows them, and makes them training rows.`];
}

export function describeTasks(rows: TaskRows): string {
  const scoreOf = (side: TaskSide | null): string =>
    side ? `${side.distance > 0 ? '~' : ''}${side.score.toFixed(2)}` : '';
  const lines = rows.tasks
    .toSorted(worstFirst)
    .slice(0, MOST.tasks)
    .map(({ id, split, before, after, input, expected }) => [
      oneLine(id, 16),
      split,
      scoreOf(before),
      scoreOf(after),
      oneLine(input, 44),
      oneLine(asText(expected), 20),
      oneLine(after ? after.output || after.feedback : '', 40),
    ]);
  return [
    table([['TASK', 'SPLIT', 'BEFORE', 'AFTER', 'INPUT', 'EXPECTED', 'OUTPUT'], ...lines]),
    '',
    `${whole(lines.length)} of ${counted(rows.tasks.length, 'task')}; --csv and --json have them all. A ~ marks the score of the nearest variant.`,
    ...sealedNote(rows),
  ].join('\n');
}

function describeConfusion({ labels, counts }: ConfusionMatrix): string {
  const names = labels.map((label) => oneLine(label, 14));
  const rows = counts.map((row, at) => [
    names[at] ?? '',
    ...row.map((count) => (count === 0 ? '.' : whole(count))),
  ]);
  return table([['EXPECTED \\ ANSWER', ...names, '(other)'], ...rows]);
}

export function describeFailures(failures: Failures): string {
  const { id: run, tasks, failing, untried, groups, confusion, suspects } = failures;
  const more = (count: number): string[] =>
    count > 0 ? [`and ${whole(count)} more; --json has them all`] : [];
  const kinds = groups.slice(0, MOST.groups).map(({ kind, tasks: ids }) => [
    whole(ids.length),
    kind,
    ids
      .slice(0, MOST.examples)
      .map((id) => oneLine(id, 16))
      .join(', '),
  ]);
  const doubts = suspects
    .slice(0, MOST.suspects)
    .map(({ id, input, expected, answer, variants }) => [
      oneLine(id, 16),
      oneLine(input, 60),
      oneLine(asText(expected), 20),
      oneLine(answer, 20),
      whole(variants),
    ]);
  const parts = [
    [`${whole(failing)} of ${counted(tasks, 'task')} still fail`],
    kinds.length > 0 && [
      table([['TASKS', 'KIND', 'SUCH AS'], ...kinds]),
      ...more(groups.length - kinds.length),
    ],
    confusion && confusion.labels.length <= MOST.labels && [describeConfusion(confusion)],
    doubts.length > 0 && [
      'Every variant got these wrong in the same way, so check what they expect:',
      table([['TASK', 'INPUT', 'EXPECTED', 'ANSWER', 'VARIANTS'], ...doubts]),
      ...more(suspects.length - doubts.length),
    ],
    [
      ...(untried > 0
        ? [
            `${counted(untried, 'more task')} had no rollout near the result. "ratchet eval --ref run:${run}" scores a whole split.`,
          ]
        : []),
      ...sealedNote(failures),
    ],
  ];
  return parts.flatMap((lines) => (lines && lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}
