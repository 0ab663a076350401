import type { ExplainedPart, RunResult } from '../../client';
import { duration, oneLine, spending, whole } from '../../core/figures';
import { describeEffect, describeTest, notesOnTest, signed } from '../../core/ledger/describe';
import { isCost } from '../../core/scorers/measures';
import { describeMeasures, whyUnconfirmed } from '../../core/statistics/confirmation';
import { counted } from '../../core/text';
import { commitsEdits, summaryOf } from '../../methods/registry';
import { statusLine } from './progress';
import { table } from './terminal';

const STOP_REASONS = {
  budget: 'the budget was spent',
  target: 'the score reached the target',
  patience: 'proposals stopped bringing anything new',
  cancelled: 'it was cancelled',
  error: 'of an error',
};

const DRAWING_LINES = 40;
const EDIT_ROWS = { kept: 12, dropped: 4 };

export function summary(result: RunResult): string {
  const { id, status, usage, test, outcomes } = result;
  const own = summaryOf(result);
  const changed = ['Changed', changes(result)];
  const [stopped, next] = [whyStopped(result), nextStep(result)];
  const counts = Object.entries(outcomes).sort(([, a], [, b]) => b - a);
  const rows = [
    ...(own.rows?.(result, changed) ?? [changed]),
    ...editRows(result),
    test && ['Test', describeTest(test)],
    ...titled('', test ? notesOnTest(test) : []),
    ...titled('Measures', test ? describeMeasures(test) : []),
    ...titled('Trade-off', frontLines(result)),
    status === 'running' && ['Progress', statusLine(result)],
    gateRow(result),
    ...result.approvals.map(({ id: change, artifacts }) => [
      'Approval',
      `change ${change} to ${artifacts.join(', ')} waits; "ratchet diff --pending" shows it`,
    ]),
    [
      'Cost',
      `${spending(usage, result.budget)} in ${duration(result.elapsedSeconds)} (${counted(usage.rollouts, 'rollout')}, ${counted(usage.proposals, 'proposal')})`,
    ],
    counts.length > 0 && [
      'Proposals',
      counts.map(([outcome, count]) => `${whole(count)} ${outcome}`).join(', '),
    ],
    stopped && ['Stopped', `because ${stopped}`],
    ...result.warnings.map((warning) => ['Warning', warning]),
    next && ['Next', next],
  ].filter((row) => Array.isArray(row));
  const drawn = own.drawing?.(result, DRAWING_LINES) ?? [];
  return [...drawn, `Run ${id} ${headline(result)}`, table(rows.map((row) => ['', ...row]))].join('\n');
}

function whyStopped(result: RunResult): string | false {
  const { stopReason, test, verdict } = result;
  if (stopReason === undefined) return false;
  const usual =
    stopReason === 'budget' && commitsEdits(result) && test === null && verdict === 'unchanged'
      ? "the search's share of the budget was spent. What was kept for the sealed test was not needed"
      : STOP_REASONS[stopReason];
  return summaryOf(result).whyStopped?.(result, usual) ?? usual;
}

/** Empty if it was never measured. */
export function effectCell({
  effect,
  interval,
}: Partial<Pick<ExplainedPart, 'effect' | 'interval'>>): string {
  return typeof effect === 'number' && interval ? describeEffect({ effect, interval }) : '';
}

/** The kept edits that did most, and the dropped ones that surely did least. */
function editRows({ edits = [], library }: RunResult): string[][] {
  const kept = edits
    .filter(({ outcome }) => outcome === 'committed')
    .sort((a, b) => (b.effect ?? 0) - (a.effect ?? 0));
  const dropped = edits
    .filter(({ outcome }) => outcome !== 'committed')
    .sort((a, b) => (a.interval?.[1] ?? 0) - (b.interval?.[1] ?? 0));
  const rowsOf = (title: string, list: typeof edits, most: number): string[][] => {
    const lines = list.slice(0, most).map((edit) => `${effectCell(edit)}  ${oneLine(edit.text, 70)}`.trim());
    if (list.length > most)
      lines.push(
        `and ${whole(list.length - most)} more; "ratchet log --cards --library ${library}" has them all`,
      );
    return titled(title, lines);
  };
  return [...rowsOf('Kept', kept, EDIT_ROWS.kept), ...rowsOf('Dropped', dropped, EDIT_ROWS.dropped)];
}

function titled(title: string, lines: readonly string[]): string[][] {
  return lines.map((line, index) => [index === 0 ? title : '', line]);
}

/** Estimates, against the start. A front that is only the result says nothing new. */
function frontLines({ front = [], edits = [] }: RunResult): string[] {
  const quoted = (ids: string[]): string =>
    ids.length === 1
      ? `"${oneLine(edits.find(({ id }) => id === ids[0])?.text ?? '', 50)}"`
      : counted(ids.length, 'edit');
  return (front.length > 1 ? front : []).map(({ gain, measures, added, removed }) => {
    const changes = Object.entries(measures).map(
      ([name, change]) =>
        `${name} ${isCost(name) ? `${change < 0 ? '−' : '+'}${Math.round(Math.abs(change) * 100)}%` : signed(change)}`,
    );
    const which =
      added.length > 0
        ? `with ${quoted(added)}`
        : removed.length > 0
          ? `without ${quoted(removed)}`
          : 'the result';
    return `about ${signed(gain)}, ${changes.join(', ')}: ${which}`;
  });
}

function gateRow({ gate: { holder, queue } }: RunResult): string[] | undefined {
  const name = ({ run, artifacts }: (typeof queue)[number]): string => `${run} (${artifacts.join(', ')})`;
  return holder
    ? ['L1 gate', `held by ${name(holder)}; waiting: ${queue.map(name).join(', ') || 'nobody'}`]
    : undefined;
}

function headline(result: RunResult): string {
  const { status, verdict, pauseReason, error, promoted, test } = result;
  if (status === 'running') return 'is running';
  if (status === 'paused') return `is paused: ${pauseReason ?? ''}`;
  if (status === 'failed') return `failed: ${error ?? ''}`;
  const meaning = {
    confirmed:
      test?.margin === undefined
        ? `the gain holds on tasks that the search never saw${promoted ? ', and this is now stable' : '; stable was not moved'}`
        : `${result.model ?? 'it'} matches the first model, to within ${test.margin}${promoted ? `, and this is now stable in ${result.library}` : ''}`,
    unconfirmed: test ? whyUnconfirmed(test) : 'the changes have not been tested',
    unchanged: 'no change was accepted',
  };
  return summaryOf(result).headline?.(result) ?? `${status}, ${verdict}: ${meaning[verdict]}`;
}

function changes({ artifacts, outcomes }: RunResult): string {
  const changed = Object.entries(artifacts).filter(([, artifact]) => artifact.changed);
  if (changed.length === 0) return 'nothing in this run';
  const each = changed.map(
    ([id, { version, rendered }]) => `${id} is at v${version}, ${counted(rendered.length, 'character')}`,
  );
  return each.join('; ') + (outcomes.committed ? ` (${counted(outcomes.committed, 'edit')})` : '');
}

function nextStep(result: RunResult): string | false {
  const { id, status, library, artifacts, approvals } = result;
  if (status === 'paused')
    return `${approvals.length > 0 ? `ratchet approve --library ${library}; ` : ''}ratchet resume ${id}`;
  return (
    summaryOf(result).nextStep?.(result) ??
    (Object.values(artifacts).some(({ changed }) => changed) &&
      `ratchet diff --library ${library}; ratchet failures ${id}; ratchet export ${id} --to FOLDER`)
  );
}
