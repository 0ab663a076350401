import { required } from '../../core/errors';
import type { FinalePlan } from '../../core/tree/messages';
import { callsPerRerun } from '../../core/tree/tree';
import { rolloutActivities, TRIAL_PRIORITY } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';

/** Runs the best nodes again, and has the report written. */
export async function treeFinale({ plan, ...input }: ChildInput & { plan: FinalePlan }): Promise<void> {
  const lease = new Lease(input.lease);
  const settings = required(input.settings.tree, 'tree settings');
  const finale = await lease.spend({
    kind: 'rollout',
    calls: plan.finalists.length * callsPerRerun(settings) + Number(settings.reports),
    run: (terms) => rolloutActivities(input, TRIAL_PRIORITY).finishTree({ ...input.scope, terms, plan }),
  });
  await lease.close({ finale });
}
