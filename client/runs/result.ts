import { nameOf } from '../../core/config/model-names';
import { pick } from 'es-toolkit/object';
import { render } from '../../core/artifacts/rendering';
import { mustPassCount } from '../../core/budget/reserves';
import { mapValues, mapValuesAsync, own } from '../../core/collections';
import type { CardRecord } from '../../core/merge/card';
import { shortHash } from '../../core/names';
import type { EditReport } from '../../core/run/edit-reports';
import { frontOf } from '../../core/run/front';
import { initialState } from '../../core/run/initial-state';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import { statusOf } from '../../core/run/status';
import type { StoredStatus } from '../../core/run/stored-status';
import { clipped, counted } from '../../core/text';
import { readSummary } from '../../infra/runs/journal';
import type { Archive } from '../../infra/store/archive';
import { commitsEdits, steeringOf, summaryOf } from '../../methods/registry';

/** Fewer proposals than this are too few to call a search. */
const FEW_PROPOSALS = 10;

/** The status of a run whose workflow has yet to write one. */
export function statusBeforeStart(spec: RunSpec, tenant: string): StoredStatus {
  const [{ id, method, settings, rolloutQueue }, steering] = [spec, steeringOf(spec)];
  const state = initialState({ run: { tenant, id }, method, settings, rolloutQueue }, steering);
  return statusOf(state, steering, false);
}

export async function resultOf(archive: Archive, spec: RunSpec, stored: StoredStatus): Promise<RunResult> {
  const { start, usage } = stored;
  const head = start
    ? stored.head
    : mapValues(spec.artifacts, ({ source }) => ({ version: 1, blob: source }));
  const edits = stored.edits === undefined ? undefined : await archive.value<EditReport[]>(stored.edits);
  return {
    ...pick(spec, ['id', 'name', 'method', 'reach']),
    library: spec.settings.library,
    model: spec.agent?.kind === 'model' ? nameOf(spec.agent) : undefined,
    createdAt: spec.createdAt,
    ...pick(stored, ['status', 'phase', 'pauseReason', 'stopReason', 'error', 'verdict']),
    artifacts: await mapValuesAsync(head, async ({ version, blob }, id) => ({
      version,
      rendered: render(await archive.text(blob), own(spec.artifacts, id)?.strategy),
      changed: start !== undefined && own(start.head, id)?.blob !== blob,
    })),
    ...pick(stored, ['test', 'promoted', 'score']),
    startedFrom: start?.from,
    tasks: start?.sizes,
    ...(await summaryOf(spec).result?.(archive, spec, stored)),
    usage: { ...usage, usd: Number(usage.usd.toFixed(9)) },
    budget: stored.budget,
    concurrency: stored.concurrency,
    elapsedSeconds: Math.round(stored.activeMs / 100) / 10,
    outcomes: stored.outcomes,
    edits,
    front: frontOf(edits ?? [], Object.keys(spec.settings.objectives?.hold ?? {})),
    gate: stored.gate,
    approvals: stored.approvals.map(({ diff, artifacts, tally }) => ({
      id: shortHash(diff),
      artifacts,
      tally,
    })),
    oracle: { calls: stored.oracle.calls, budget: stored.oracle.budget },
    warnings: [...spec.warnings, ...(await warningsOf(archive, spec, stored))],
  };
}

async function warningsOf(archive: Archive, spec: RunSpec, stored: StoredStatus): Promise<string[]> {
  const { start, faults, usage, outcomes } = stored;
  const warnings: string[] = [];
  if (start && start.overruled > 0) {
    warnings.push(
      `${counted(start.overruled, 'row')} stayed in another split than your files say, because the same input was there first.`,
    );
  }
  if (faults.lastAgentError !== undefined) {
    const feedback = (await readSummary(archive, faults.lastAgentError))?.feedback ?? '';
    warnings.push(
      `${counted(faults.agentErrors, 'training rollout')} ended in an error and scored 0. The latest: ${clipped(feedback, 400)}`,
    );
  }
  if (faults.lastProposerError !== undefined) {
    const { result } = await archive.value<CardRecord>(faults.lastProposerError);
    const reason = 'reason' in result ? clipped(result.reason, 400) : '';
    warnings.push(
      `The proposer failed ${counted(outcomes['proposer-error'] ?? 0, 'time')}. The latest: ${reason}`,
    );
  }
  const isSolved = stored.test !== null && stored.test.after >= spec.settings.target;
  const usual = {
    fewProposals:
      stored.status === 'completed' &&
      stored.stopReason === 'budget' &&
      usage.proposals < FEW_PROPOSALS &&
      !isSolved
        ? `The budget bought only ${counted(usage.proposals, 'proposal')}, which is too few for a search. Raise it.`
        : undefined,
    untested:
      stored.untested && spec.settings.evaluation === undefined
        ? 'No sealed test was run, so nothing is confirmed.'
        : undefined,
  };
  if (stored.oracle.spent && commitsEdits(spec))
    warnings.push(
      `The oracle has used its budget of ${counted(stored.oracle.budget, 'call')} (oracle.budget), so L1 changes and audits have stopped.`,
    );
  const planned = (stored.testTasks ?? 0) - mustPassCount(spec.settings);
  if (stored.test && stored.test.tasks < planned)
    warnings.push(
      `The budget ended the sealed test after ${stored.test.tasks} of ${counted(planned, 'row')}.${stored.verdict === 'confirmed' ? '' : ' A run with a larger one takes a new look.'}`,
    );
  const own = summaryOf(spec).warnings?.(spec, stored, usual) ?? Object.values(usual);
  return [...warnings, ...own.filter((warning) => typeof warning === 'string')];
}
