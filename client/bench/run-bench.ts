import type { RunResult } from '../../core/run/result';
import { RunRecords } from '../../infra/runs/run-records';
import type { EmbeddedServer } from '../../infra/temporal/embedded-server';
import type { ConfigOptions } from '../config/load-config';
import type { Environment } from '../environment';
import { findOrCreateRun } from '../runs/find-or-create';
import { RunHandle, type FollowOptions } from '../runs/run-handle';
import { isEmbedded, joinEmbeddedServer } from '../runs/session';
import type { BenchPlan, BenchSettings, PlannedCell, PreparedBench } from './plan-bench';
import { reportOf, type BenchResult } from './report';

export interface BenchOptions extends BenchSettings, ConfigOptions, FollowOptions {
  /** Called once every cell has been checked, before anything is paid for. */
  onPlan?: (plan: BenchPlan) => void;
  /** Called as a cell starts or continues. `onProgress` then follows its run. */
  onCell?: (cell: PlannedCell) => void;
}

/** One cell at a time, so that they don't compete for slots or rate limits and their times compare. */
export async function runBench(
  environment: Environment,
  { plan, preflight, runPlanOf }: PreparedBench,
  { onPlan, onCell, onProgress, signal }: BenchOptions,
): Promise<BenchResult> {
  await preflight();
  onPlan?.(plan);
  const results = new Map<string, RunResult>();
  const handleOf = async (cell: PlannedCell): Promise<RunHandle> => {
    const spec =
      (await new RunRecords(environment.archive, cell.id).spec()) ??
      (await findOrCreateRun(environment, await runPlanOf(cell), cell.id)).spec;
    return new RunHandle(environment, spec);
  };
  for (const cell of plan.cells.filter(({ completed }) => completed))
    results.set(cell.id, await (await handleOf(cell)).status());

  // A share of our own keeps the server up between cells.
  let server: EmbeddedServer | undefined;
  try {
    for (const cell of plan.cells.filter(({ completed }) => !completed)) {
      if (signal?.aborted) break;
      onCell?.(cell);
      const run = await handleOf(cell);
      if (isEmbedded()) server ??= await joinEmbeddedServer(environment);
      const result = await run.resume({ onProgress, signal });
      results.set(cell.id, result);
      if (result.status !== 'completed') break;
    }
  } finally {
    await server?.leave();
  }
  return reportOf(plan, results);
}
