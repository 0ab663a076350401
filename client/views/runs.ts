import { omit, pick } from 'es-toolkit/object';
import { SHARED_ROLLOUT_QUEUE } from '../../core/names';
import { curveOfEdits, recordsForCurve } from '../../core/run/curve';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import { isHosted } from '../../infra/temporal/embedded-server';
import { readEach } from '../../infra/store/batches';
import { summaryOf } from '../../methods/registry';
import { PAGE_RULES } from '../../methods/registry/views';
import type { Environment } from '../environment';
import { LibraryHandle } from '../library/library-handle';
import { Follower } from '../runs/follower';
import { listedRuns } from '../runs/listing';
import { resultOf } from '../runs/result';
import { isEmbedded } from '../runs/session';
import type { RunOverview, RunRow } from './overview';
import { pageOf, type Page, type RunSource } from './sources';

const RUNS_IN_PAGE = 30;

function rowOf(environment: Environment, spec: RunSpec, result: RunResult): RunRow {
  const isOfThisHome =
    spec.rolloutQueue !== SHARED_ROLLOUT_QUEUE && (isEmbedded() || environment.ownsHome === true);
  return {
    ...omit(result, ['artifacts']),
    ...PAGE_RULES[spec.method]?.row?.(result),
    isStranded: result.status === 'running' && isOfThisHome && !isHosted(environment.home, spec.id),
  };
}

/** Newest first. */
export async function readRuns(environment: Environment, page: number): Promise<Page<RunRow>> {
  const { archive } = environment;
  const specs = pageOf((await listedRuns(archive)).reverse(), page, RUNS_IN_PAGE);
  const rows = await readEach(specs.rows, async (spec) =>
    rowOf(environment, spec, await resultOf(archive, spec, await new Follower(archive, spec).status())),
  );
  return { ...specs, rows };
}

/** Its reads don't grow with the run. */
export async function readOverview(source: RunSource): Promise<RunOverview> {
  const { environment, spec, records, archive, stored } = source;
  const [result, last] = await Promise.all([resultOf(archive, spec, stored), records.progress.last()]);
  const read = await readEach(recordsForCurve(last?.number ?? 0), (number) => records.progress.read(number));
  const sampled = read.filter((record) => record !== undefined);
  const waiting =
    result.approvals.length > 0 ? await new LibraryHandle(environment, result.library).approvals() : [];
  return {
    run: rowOf(environment, spec, result),
    goal: spec.goal,
    curve: (summaryOf(spec).curve ?? curveOfEdits)(sampled),
    costs: sampled.map(({ status }) => pick(status.usage, ['calls', 'tokens', 'usd'])),
    spending: stored.spending,
    pending: waiting.filter(({ run }) => run === spec.id),
    ...PAGE_RULES[spec.method]?.overview(spec, result),
  };
}
