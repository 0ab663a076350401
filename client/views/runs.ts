import { omit } from '../../core/collections';
import { curveOf, recordsForCurve, type Curve } from '../../core/run/curve';
import type { Spending } from '../../core/run/spending';
import { parsePolicy, POLICY_ARTIFACT, type Policy } from '../../core/decisions/policy';
import { SHARED_ROLLOUT_QUEUE } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import { isHosted } from '../../infra/temporal/embedded-server';
import type { Environment } from '../environment';
import { LibraryHandle, type PendingChange } from '../library/library-handle';
import { listedRuns } from '../runs/listed-runs';
import type { RunResult } from '../runs/result';
import { RunHandle } from '../runs/run-handle';
import { isEmbedded } from '../runs/session';
import { pageOf, readEach, type Page, type RunSource } from './sources';

export interface RunRow extends Omit<RunResult, 'artifacts' | 'tree' | 'debate'> {
  nodes?: { all: number; buggy: number };
  /** It is embedded, and no process is working on it. */
  isStranded: boolean;
}

export interface RunOverview {
  run: RunRow;
  goal?: string;
  curve: Curve;
  spending: Spending;
  pending: PendingChange[];
  /** A tree's own account of its search. */
  report?: string;
  overlay?: Policy;
}

const RUNS_IN_PAGE = 30;

function rowOf(environment: Environment, spec: RunSpec, result: RunResult): RunRow {
  const { tree, status } = result;
  const isOfThisHome =
    spec.rolloutQueue !== SHARED_ROLLOUT_QUEUE && (isEmbedded() || environment.ownsHome === true);
  return {
    ...omit(result, ['artifacts', 'tree', 'debate']),
    nodes: tree && { all: tree.nodes, buggy: tree.buggy },
    isStranded: status === 'running' && isOfThisHome && !isHosted(environment.home, spec.id),
  };
}

/** Newest first. */
export async function readRuns(environment: Environment, page: number): Promise<Page<RunRow>> {
  const specs = pageOf((await listedRuns(environment.archive)).reverse(), page, RUNS_IN_PAGE);
  const rows = await readEach(specs.rows, async (spec) =>
    rowOf(environment, spec, await new RunHandle(environment, spec).status()),
  );
  return { ...specs, rows };
}

/** Its reads don't grow with the run. */
export async function readOverview({
  environment,
  spec,
  records,
  handle,
  stored,
}: RunSource): Promise<RunOverview> {
  const [result, last] = await Promise.all([handle.status(), records.progress.last()]);
  const sampled = await readEach(recordsForCurve(last?.number ?? 0), (number) =>
    records.progress.read(number),
  );
  const waiting =
    result.approvals.length > 0 ? await new LibraryHandle(environment, result.library).approvals() : [];
  const policy = spec.decision && result.artifacts[POLICY_ARTIFACT];
  return {
    run: rowOf(environment, spec, result),
    goal: spec.goal ?? spec.population?.question,
    curve: curveOf(sampled.filter((record) => record !== undefined)),
    spending: stored.spending,
    pending: waiting.filter(({ run }) => run === spec.id),
    report: result.tree?.report,
    overlay: policy && parsePolicy(policy.rendered),
  };
}
