import { section } from '../../core/config/building-blocks';
import { checked } from '../../core/config/explain';
import { budgetSchema, concurrencySchema } from '../../core/config/schema';
import { InputError } from '../../core/errors';
import type { RunChanges } from '../../core/run/messages';
import type { RunSpec } from '../../core/run/spec';
import { callees } from '../../methods/registry';
import { missingPrice } from '../planning/plan-model';

const changesSchema = section({ budget: budgetSchema.optional(), concurrency: concurrencySchema.optional() });

/** Refuses a change here, where the user can correct it, so that it never fails a running run. */
export async function checkChanges(spec: RunSpec, changes: RunChanges): Promise<RunChanges> {
  const parsed = checked(changesSchema, changes);
  for (const key of ['tokens', 'usd'] as const) {
    if (parsed.budget?.[key] === undefined || spec.settings.budget[key] !== undefined) continue;
    for (const [role, callee] of callees(spec)) {
      if (callee.kind !== 'model') {
        throw new InputError(
          `budget.${key} can't be added to a run that began without it, since its ${role} is a hook that may not report usage`,
        );
      }
      const problem = key === 'usd' ? await missingPrice(role, callee) : undefined;
      if (problem !== undefined) throw new InputError(`budget.usd: ${problem}`);
    }
  }
  return parsed;
}
