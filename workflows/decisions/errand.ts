import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import { rolloutActivities, TRIAL_PRIORITY } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';

/** One decision, or one run of an evidence command. Someone is waiting for it, so it goes ahead of exploration. */
export async function errand(input: ChildInput & { policy: Hash }): Promise<void> {
  const { scope, settings, policy } = input;
  const lease = new Lease(input.lease);
  const done = await lease.spend({
    kind: 'rollout',
    calls: 1 + required(settings.decision, 'job').callsPerScenario,
    run: (terms) => rolloutActivities(input, TRIAL_PRIORITY).runErrand({ ...scope, terms, policy }),
  });
  await lease.close({ decision: done?.errand && { errand: done.errand } });
}
