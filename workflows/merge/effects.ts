import type { ControlActivities } from '../../activities';
import type { MergeNotice } from '../../core/merge/messages';

/** All that the merge process does to the world, so that a test can drive it through many interleavings. */
export interface MergeEffects {
  activities: Pick<
    ControlActivities,
    'appendRecord' | 'planOpening' | 'recordOpening' | 'assemblePool' | 'prepareCommit' | 'questionOf'
  >;
  /** False if the run's workflow no longer exists. */
  notify(run: string, notice: MergeNotice): Promise<boolean>;
}
