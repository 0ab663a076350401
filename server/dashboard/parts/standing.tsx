// How a run stands, as the list and the run's own page both show it.
import type { JSX } from 'preact';
import type { RunRow } from '../../../client/views/overview';
import { budgetUsed, duration, secondsLeft } from '../../../core/figures';
import { partOf } from '../../../methods/registry/dashboard';
import { Badge, type Tone } from './basics';

function standingOf(run: RunRow): [string, Tone] {
  const { status, verdict, phase, isStranded, approvals } = run;
  if (approvals.length > 0) return ['needs approval', 'warn'];
  if (isStranded) return ['interrupted', 'warn'];
  const own = partOf(run).standing?.(run);
  if (own) return own;
  if (status === 'running') return [phase, 'busy'];
  if (status !== 'completed')
    return [status, ({ paused: 'warn', failed: 'bad', cancelled: 'neutral' } as const)[status]];
  return [verdict, verdict === 'confirmed' ? 'good' : 'neutral'];
}

export function Standing({ run }: { run: RunRow }): JSX.Element {
  const [word, tone] = standingOf(run);
  return <Badge tone={tone}>{word}</Badge>;
}

export function timeOf(run: RunRow): { time: string; isLeft: boolean } {
  const left = run.status === 'running' && !run.isStranded ? secondsLeft(run) : undefined;
  return {
    time: left === undefined ? duration(run.elapsedSeconds) : `up to ${duration(left)}`,
    isLeft: left !== undefined,
  };
}

export function BudgetMeter({ run }: { run: RunRow }): JSX.Element {
  const percent = Math.round(100 * Math.min(1, budgetUsed(run)));
  return (
    <span
      class="meter"
      role="meter"
      aria-label="Budget used"
      aria-valuenow={percent}
      aria-valuemin={0}
      aria-valuemax={100}
    >
      <span style={{ width: `${percent}%` }} />
    </span>
  );
}
