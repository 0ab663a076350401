// A benchmark's outcome, its receipt, and that receipt as it is presented for a promotion.
import type { Outcome } from '../../core/decisions/decision';
import { POLICY_ARTIFACT } from '../../core/decisions/policy';
import type { Payloads } from '../../core/decisions/receipts';
import { required } from '../../core/errors';
import type { Look } from '../../core/ledger/records';
import type { LibraryRef, RunRef } from '../../core/names';
import type { TestResult } from '../../core/statistics/confirmation';
import type { ResultRow } from '../../core/trial/assignment';
import { Receipts } from '../../infra/receipts/receipts';
import { readSummary } from '../../infra/runs/journal';
import type { Archive } from '../../infra/store/archive';
import { ruling, type Ruling } from '../policies/ruling';
import { openRun } from '../runs/run-context';
import type { Services } from '../services';
import { decisionSpecOf, receiptsOf } from './family-context';

type Presented = { library: LibraryRef; receipt: string };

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
    return receipts.keep(
      receipts.sign('benchmark', benchmark, decisionSpecOf(context).receiptSeconds.benchmark),
    );
  });
}

function receiptsFor(services: Services, { tenant, name }: LibraryRef): Promise<Receipts> {
  return Receipts.open(services.archive(tenant), name);
}

export function readProof(
  services: Services,
  { library, receipt }: Presented,
): Promise<Ruling<Payloads['benchmark']>> {
  return ruling(async () => (await receiptsFor(services, library)).read('benchmark', receipt));
}

export function spendProof(
  services: Services,
  { library, receipt, order }: Presented & { order: string },
): Promise<Ruling<null>> {
  return ruling(async () => {
    await (await receiptsFor(services, library)).spend(receipt, order);
    return null;
  });
}
