import type { ControlActivities } from '../../activities';
import type { MergeNotice } from '../../core/merge/messages';
import type { MergeState } from '../../core/merge/state';
import type { LibraryRef, RunRef } from '../../core/names';

/** All that the merge process does to the world, so that a test can drive it through many interleavings. */
export interface MergeEffects {
  activities: ControlActivities;
  /** False if the run's workflow no longer exists. */
  notify(run: string, notice: MergeNotice): Promise<boolean>;
}

/** What each part of the merge process works with. */
export interface MergeContext extends MergeEffects {
  library: LibraryRef;
  state: MergeState;
}

export function refOf({ library }: MergeContext, { run }: { run: string }): RunRef {
  return { tenant: library.tenant, id: run };
}

/** A run that is paused or busy would not notice that its merge workflow has started afresh. False if it is gone. */
export function askToRejoin(context: MergeContext, run: string): Promise<boolean> {
  return context.notify(run, { sequence: 0, working: false, events: [{ type: 'unknown' }] });
}
