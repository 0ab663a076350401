// A benchmark's outcome, and its receipt.
import { ruling, type Ruling } from '../../../activities/policies/ruling';
import { openRun } from '../../../activities/runs/run-context';
import type { Services } from '../../../activities/services';
import { required } from '../../../core/errors';
import { POLICY_ARTIFACT } from '../../../core/ledger/library';
import type { Look } from '../../../core/ledger/records';
import type { RunRef } from '../../../core/names';
import type { TestResult } from '../../../core/statistics/confirmation';
import type { ResultRow } from '../../../core/trial/assignment';
import { readSummary } from '../../../infra/runs/journal';
import type { Archive } from '../../../infra/store/archive';
import type { Outcome } from '../decision';
import { decisionSpecOf, receiptsOf } from './family-context';

export async function setbacksIn(
  archive: Archive,
  rows: readonly ResultRow[],
): Promise<TestResult['setbacks']> {
  const setbacks = { hardFailures: { before: 0, after: 0 }, abstentions: { before: 0, after: 0 } };
  for (const row of rows) {
    for (const side of ['before', 'after'] as const) {
      const { output } = required(await readSummary(archive, required(row[side], side).rollout), 'rollout');
      const { hardFailure, status } = JSON.parse(output) as Outcome;
      setbacks.hardFailures[side] += Number(hardFailure);
      setbacks.abstentions[side] += Number(status === 'abstained');
    }
  }
  return setbacks;
}

/** Whatever the outcome: the receipt names the look, and the ledger has its answer. */
export function certifyBenchmark(
  services: Services,
  { run, tested }: { run: RunRef; tested: Look },
): Promise<Ruling<string>> {
  return ruling(async () => {
    const context = await openRun(services, run);
    const receipts = await receiptsOf(context);
    const benchmark = {
      challenger: required(tested.after[POLICY_ARTIFACT], 'challenger').blob,
      champion: required(tested.before[POLICY_ARTIFACT], 'champion').blob,
      look: tested.look,
      suite: required(await context.records.opening(), 'opening').testRows,
    };
    const { receiptSeconds } = decisionSpecOf(context);
    return receipts.keep(receipts.sign('benchmark', benchmark, receiptSeconds.benchmark));
  });
}
