import { randomUUID } from 'node:crypto';
import { sum } from 'es-toolkit/math';
import { own } from '../../core/collections';
import type { Budget } from '../../core/config/schema';
import { OperationError } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import { isFinished } from '../../core/run/stored-status';
import { allDeletions, deletionName } from '../../infra/runs/deletions';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';
import { Sequence } from '../../infra/store/sequence';
import { callees } from '../../methods/registry';

export type TenantBudget = Omit<Budget, 'minutes'>;

export class TenantBudgetError extends OperationError {}

interface Promises {
  /** The most that each unfinished run has been allowed. */
  runs: Record<string, { budget: Budget; at: number }>;
  writer: string;
}

/** A run that was promised a budget and never created gives it back after this long. */
const UNCLAIMED_MS = 10 * 60_000;

/** Promises a run its budget, or refuses. Creating the next record is the compare-and-swap between API servers. */
export async function reserveBudget(
  archive: Archive,
  limits: TenantBudget,
  spec: RunSpec,
  budget: Budget,
): Promise<void> {
  const setsPrices = callees(spec).some(([, callee]) => 'price' in callee && callee.price !== undefined);
  if (limits.usd !== undefined && setsPrices)
    throw new TenantBudgetError(
      `tenant ${archive.tenant} has a budget in dollars, so its runs may not set their own prices`,
    );
  const run = spec.id;
  const sequence = new Sequence<Promises>(archive, 'budget');
  while (true) {
    const last = await sequence.last();
    const runs = new Map(
      Object.entries(last?.value.runs ?? {}).filter(([, { at }]) => Date.now() - at < UNCLAIMED_MS),
    );
    const taken = new Map([...runs].map(([id, promise]) => [id, promise.budget]));
    // A run whose spec is damaged still counts, by what it was promised and what it has spent.
    const budgets = new Map<string, Budget | undefined>();
    const specs = await RunRecords.allSpecs(archive, (_, id) => budgets.set(id, undefined));
    for (const { id, settings } of specs) budgets.set(id, settings.budget);
    for (const [id, planned] of budgets) {
      const status = await new RunRecords(archive, id).status();
      const promise = own(last?.value.runs ?? {}, id);
      if (status && isFinished(status.status)) {
        runs.delete(id);
        taken.set(id, status.usage);
      } else {
        if (promise) runs.set(id, promise);
        taken.set(id, larger(promise?.budget ?? planned, status?.budget, status?.usage));
      }
    }

    const deletions = await allDeletions(archive);
    for (const id of taken.keys()) if (deletions.has(deletionName(id))) taken.delete(id);
    for (const [name, { usage }] of deletions) taken.set(`deleted/${name}`, usage);

    // A budget that is lowered may still be spent for a moment, so a promise only grows.
    const wanted = larger(budget, taken.get(run));
    taken.delete(run);
    for (const key of ['calls', 'tokens', 'usd'] as const) {
      const left = (limits[key] ?? Infinity) - sum([...taken.values()].map((each) => each[key] ?? 0));
      if (limits[key] !== undefined && (budget[key] === undefined || (wanted[key] ?? 0) > left + 1e-9)) {
        throw new TenantBudgetError(
          `the run needs a budget.${key} of at most ${Math.max(0, left)}, which is what tenant ${archive.tenant} has left`,
        );
      }
    }
    const record = {
      runs: { ...Object.fromEntries(runs), [run]: { budget: wanted, at: Date.now() } },
      writer: randomUUID(),
    };
    if ((await sequence.createOrAdopt((last?.number ?? 0) + 1, record)).writer === record.writer) return;
  }
}

function larger(...budgets: (Budget | undefined)[]): Budget {
  const most = (key: keyof Budget): number => Math.max(...budgets.map((budget) => budget?.[key] ?? 0));
  return { calls: most('calls'), tokens: most('tokens'), usd: most('usd') };
}
