import type { Hash } from '../../core/names';
import { control, EXPLORATION_PRIORITY, rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';

export interface TrainingInput extends ChildInput {
  policy: Hash;
  fence: number;
}

/** Offline, under the family's lease: many workers verify the stored experience, and one fits a policy to it. */
export async function training(input: TrainingInput): Promise<void> {
  const { scope, policy, fence } = input;
  const lease = new Lease(input.lease);
  const activities = rolloutActivities(input, EXPLORATION_PRIORITY);
  const free = { kind: 'rollout', calls: 0, isFree: true } as const;

  const pages = await control.listExperience(scope.run);
  const studied = await Promise.all(
    pages.map((page) =>
      lease.spend({ ...free, run: (terms) => activities.studyExperience({ ...scope, terms, fence, page }) }),
    ),
  );
  const lessons = studied.flatMap((each) => each?.lessons ?? []);
  const fitted =
    lessons.length === pages.length
      ? await lease.spend({
          ...free,
          run: (terms) => activities.fitPolicy({ ...scope, terms, fence, policy, lessons }),
        })
      : undefined;
  await lease.close({ decision: fitted?.training && { training: fitted.training } });
}
