import type { FollowOptions, RunEvent, RunResult } from '../../client';
import { duration, secondsLeft, spending } from '../../core/figures';
import { describeTally } from '../../core/ledger/describe';
import { shortHash } from '../../core/names';
import { counted } from '../../core/text';
import { summaryOf } from '../../methods/registry';
import { say, sayForNow } from './terminal';

const PIPED_STATUS_EVERY_MS = 5000;

const STARTS = {
  file: 'its file',
  dev: "the library's dev",
  stable: "the library's stable",
};

/** Decisions scroll by. Under them a terminal keeps a status line; a pipe gets one every few seconds. */
export function progressReporter(): NonNullable<FollowOptions['onProgress']> {
  let printedAt = Date.now();
  let warned = 0;
  return (result, events) => {
    const own = summaryOf(result);
    for (const event of events) {
      const line = describeEvent(event) ?? own.describeEvent?.(event, process.stderr.isTTY);
      if (line !== undefined) say(line);
    }
    if (result.status !== 'running') return process.stderr.isTTY ? sayForNow() : undefined;
    for (const warning of result.warnings.slice(warned)) say(`warning: ${warning}`);
    warned = Math.max(warned, result.warnings.length);

    const lines = Math.max(5, (process.stderr.rows || 24) - 4);
    if (process.stderr.isTTY) sayForNow(...(own.drawing?.(result, lines) ?? []), statusLine(result));
    else if (Date.now() - printedAt >= PIPED_STATUS_EVERY_MS) {
      printedAt = Date.now();
      say(statusLine(result));
    }
  };
}

export function statusLine(result: RunResult): string {
  const { phase, usage, budget, score, outcomes } = result;
  const left = secondsLeft(result);
  return [
    phase,
    spending(usage, budget),
    left !== undefined && `up to ${duration(left)} left`,
    score && `${score.split} ${score.value.toFixed(3)}`,
    ...(summaryOf(result).counters?.(result) ?? [
      `${outcomes.committed ?? 0} of ${counted(usage.proposals, 'proposal')} kept`,
    ]),
  ]
    .filter(Boolean)
    .join(' · ');
}

function describeEvent(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'started':
      return Object.entries(event.from)
        .map(([id, from]) => `${id} starts from ${STARTS[from]} (v${event.versions[id] ?? 1})`)
        .join('\n');
    case 'awaiting-approval':
      return `change ${shortHash(event.diff)} to ${event.artifacts.join(', ')} waits for approval; "ratchet diff --pending" shows it`;
    case 'audited':
      return `audit     of #${event.commit} ${event.passed ? 'passed' : 'failed'}: ${describeTally(event.tally)}${event.reverted.length > 0 ? ' (reverted)' : ''}`;
    case 'trial':
      if (event.purpose === 'oracle') return `oracle    ${event.decision}: ${describeTally(event.tally)}`;
      return event.decision === 'accept'
        ? undefined
        : `${event.decision === 'reject' ? 'rejected' : 'unsure  '}  ${counted(event.cards, 'edit')}: ${describeTally(event.tally)}`;
    case 'commit': {
      const versions = Object.entries(event.versions).map(([id, version]) => `${id} v${version}`);
      if (event.isTidying)
        return `tidied    ${counted(event.cards, 'edit')} taken back (${versions.join(', ')})`;
      return `accepted  ${counted(event.cards, 'edit')}: ${describeTally(event.tally)} (${versions.join(', ')})`;
    }
    case 'queued':
      return `waiting: run ${event.behind} is ${event.work}`;
    case 'lease-held':
      return `waiting: run ${event.holder} holds the family's lease`;
    case 'lanes-retired':
      return `retired ${counted(event.lanes, 'slot')} that kept failing; pause and resume brings them back`;
    case 'paused':
      return `pausing: ${event.reason}`;
    case 'testing':
      return `sealed test, look ${event.look}: ${counted(event.tasks, 'task')}`;
    default:
      return undefined;
  }
}
