import { ParentClosePolicy, startChild, workflowInfo } from '@temporalio/workflow';
import { sliceMs } from '../../core/budget/cost-model';
import { openAccount } from '../../core/budget/lease-account';
import type { Grant } from '../../core/budget/lease-book';
import { headroomFor } from '../../core/budget/reserves';
import { required } from '../../core/errors';
import { openingOf, type Child, type RunState } from '../../core/run/state';
import { msPerChar } from '../../core/search/durations';
import { searchTaskTimeoutMs } from '../../core/timing';
import type { ChildInput } from '../child-input';
import { asyncLoop, round } from '../search/loops';
import { trial } from '../trial/trial';

export async function startChildOf(state: RunState, child: Child, grant: Grant): Promise<void> {
  const { run, method, settings, rolloutQueue, costs } = state;
  const { pages, sizes, clusters } = openingOf(state);
  const input: ChildInput = {
    scope: { run, pages },
    method,
    settings,
    sizes,
    rolloutQueue,
    lease: {
      run,
      account: { ...openAccount(costs, grant), headroom: headroomFor(settings) },
      steps: 0,
      pauseAfterMs: settings.pauseAfterMs,
      sliceMs: sliceMs(settings.concurrency),
    },
  };
  const options = {
    workflowId: child.id,
    workflowTaskTimeout: workflowInfo().taskTimeoutMs,
    // Children outlive this run of the workflow when it continues as new, and answer by signal.
    parentClosePolicy: ParentClosePolicy.ABANDON,
  };
  const { assignment, guidance, start } = child;
  if (assignment && assignment.purpose !== 'recheck') {
    const args = { ...input, assignment, msPerChar: msPerChar(state.search.durations) };
    await startChild(trial, { ...options, args: [args] });
    return;
  }
  const waiting = start === undefined ? state.search.waiting : undefined;
  delete state.search.waiting;
  delete child.start;
  await startChild(settings.mode === 'rounds' ? round : asyncLoop, {
    ...options,
    workflowTaskTimeout: searchTaskTimeoutMs(settings.budget.calls),
    args: [{ ...input, guidance: required(guidance, 'guidance'), clusters, waiting, start }],
  });
}
