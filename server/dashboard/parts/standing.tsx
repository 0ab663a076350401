// How a run stands, as the list and the run's own page both show it.
import type { JSX } from 'preact';
import type { RunRow } from '../../../client/views/runs';
import { budgetUsed, duration, secondsLeft } from '../../../core/figures';
import { Badge, type Tone } from './basics';

function standingOf({
  status,
  verdict,
  phase,
  isStranded,
  approvals,
  job,
  decision,
  evidence,
}: RunRow): [string, Tone] {
  if (approvals.length > 0) return ['needs approval', 'warn'];
  if (isStranded) return ['interrupted', 'warn'];
  if (status === 'running') return [phase === 'searching' && job ? 'running' : phase, 'busy'];
  if (status !== 'completed')
    return [status, ({ paused: 'warn', failed: 'bad', cancelled: 'neutral' } as const)[status]];
  if (decision) return [decision.status, decision.status === 'committed' ? 'good' : 'neutral'];
  if (evidence) return evidence.passed ? ['passed', 'good'] : ['did not pass', 'bad'];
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
