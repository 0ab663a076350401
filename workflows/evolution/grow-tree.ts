import { steerSearcher } from '../../core/run/adoption';
import { isAborted } from '../../core/run/standing';
import { mergeHasAnswered } from '../../core/run/state';
import { beginFinale, concludeTree } from '../../core/run/tree-steering';
import { control } from '../activity-proxies';
import type { Coordinator } from './coordinator';

/** The phases of `method: tree`. It has no tasks to hold out, so its test is a second run of the winner. */
export async function growTree(run: Coordinator): Promise<void> {
  const { state } = run;
  await run.phase('searching', {
    async begin() {
      state.growth = { tree: await control.recoverTree(state.run) };
    },
    steer: () => steerSearcher(state),
    until: () => state.stopReason !== undefined,
  });
  await run.phase('stopping', {
    begin() {
      for (const holder of state.holders) holder.stopped = true;
    },
    until: () => state.holders.length === 0,
  });
  await run.phase('testing', {
    begin: () => (isAborted(state) ? undefined : beginFinale(state)),
    until: () => state.holders.length === 0,
  });
  await run.phase('recording', { begin: () => concludeTree(state), until: () => mergeHasAnswered(state) });
}
