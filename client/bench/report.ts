import { meanBy } from 'es-toolkit/math';
import { canonicalJson } from '../../core/json';
import type { RunResult } from '../../core/run/result';
import { meanWithInterval, type MeanInterval } from '../../core/statistics/mean-interval';
import type { Arm } from './arms';
import type { BenchPlan, PlannedCell } from './plan-bench';

export interface BenchCell extends PlannedCell {
  /** On the cell's own test rows; 0 if nothing changed. Null until it completes, or if a change went untested. */
  gain: number | null;
  /** Null if the bench stopped before this cell. */
  result: RunResult | null;
}

export interface ArmReport extends Arm {
  /** Over seeds. Null if no cell has a gain. */
  gain: MeanInterval | null;
  /** This arm's gain less the first arm's, seed by seed. Null for the first arm. */
  difference: MeanInterval | null;
  completed: number;
  confirmed: number;
  /** What a completed cell took, on average. */
  mean: { calls: number; usd: number; seconds: number } | null;
}

/** What `bench --json` prints. */
export interface BenchResult extends Omit<BenchPlan, 'arms' | 'cells'> {
  /** `completed`, or the status of the cell at which the bench stopped. */
  status: RunResult['status'];
  stoppedAt?: { id: string; reason: string };
  arms: ArmReport[];
  cells: BenchCell[];
}

export function reportOf(plan: BenchPlan, results: ReadonlyMap<string, RunResult>): BenchResult {
  const cells = plan.cells.map((cell): BenchCell => {
    const result = results.get(cell.id) ?? null;
    return { ...cell, completed: result?.status === 'completed', gain: gainOf(result), result };
  });
  const open = cells.find((cell) => !cell.completed);
  const reasonOf = ({ result }: BenchCell): string =>
    result?.error ?? result?.pauseReason ?? result?.stopReason ?? 'interrupted';
  return {
    status: open ? (open.result?.status ?? 'paused') : 'completed',
    stoppedAt: open && { id: open.id, reason: reasonOf(open) },
    ...plan,
    arms: plan.arms.map((arm) => armReport(arm, cells, plan.arms[0])),
    cells,
    warnings: [...plan.warnings, ...cells.flatMap((cell) => warningsOf(cell, plan))],
  };
}

function gainOf(result: RunResult | null): number | null {
  if (result?.status !== 'completed') return null;
  return result.test?.gain ?? (result.verdict === 'unchanged' ? 0 : null);
}

function armReport(arm: Arm, all: BenchCell[], first: Arm | undefined): ArmReport {
  const cells = all.filter((cell) => cell.arm === arm.name);
  const results = cells.flatMap(({ completed, result }) => (completed && result ? [result] : []));
  const differences = cells.flatMap(({ seed, gain }) => {
    const base = all.find((cell) => cell.arm === first?.name && cell.seed === seed)?.gain ?? null;
    return arm === first || gain === null || base === null ? [] : [gain - base];
  });
  const mean = {
    calls: meanBy(results, ({ usage }) => usage.calls),
    usd: meanBy(results, ({ usage }) => usage.usd),
    seconds: meanBy(results, ({ elapsedSeconds }) => elapsedSeconds),
  };
  return {
    ...arm,
    gain: meanWithInterval(cells.flatMap(({ gain }) => gain ?? [])),
    difference: meanWithInterval(differences),
    completed: results.length,
    confirmed: results.filter(({ verdict }) => verdict === 'confirmed').length,
    mean: results.length === 0 ? null : mean,
  };
}

function warningsOf({ arm, seed, completed, gain, result }: BenchCell, plan: BenchPlan): string[] {
  if (!completed || result === null) return [];
  const warnings = result.warnings.filter((warning) => !plan.warnings.includes(warning));
  if (gain === null) warnings.push('Its gain is not known, and is left out of the means.');
  if (canonicalJson(result.budget) !== canonicalJson(plan.budget))
    warnings.push("Its budget was changed, and is not the other cells'.");
  return warnings.map((warning) => `${arm}, seed ${seed}: ${warning}`);
}
