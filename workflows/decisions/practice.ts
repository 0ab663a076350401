import { continueAsNew } from '@temporalio/workflow';
import { range } from '../../core/collections';
import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import { EXPLORATION_PRIORITY, rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { historyIsLong } from '../history';
import { Lease } from '../leasing/lease';

export interface PracticeInput extends ChildInput {
  policy: Hash;
  /** The first episode that has yet to be played. */
  next: number;
}

const EPISODES_IN_STEP = 8;
const STEPS_IN_WAVE = 128;

/** Exploring searches on the training scenarios. Each leaves a receipt of experience in the store. */
export async function practice(input: PracticeInput): Promise<void> {
  const { scope, settings, policy } = input;
  const { episodes, callsPerScenario } = required(settings.decision, 'job');
  const lease = new Lease(input.lease);
  const size = callsPerScenario > 0 ? 1 : EPISODES_IN_STEP;

  const play = (from: number): Promise<unknown> => {
    const count = Math.min(size, episodes - from);
    return lease.spend({
      kind: 'rollout',
      calls: count * (1 + callsPerScenario),
      fewestCalls: from < input.sizes.train ? 1 + callsPerScenario : 1,
      rank: from,
      run: (terms) =>
        rolloutActivities(input, EXPLORATION_PRIORITY).practise({ ...scope, terms, policy, from, count }),
    });
  };

  while (input.next < episodes && !lease.ended) {
    const steps = Math.min(STEPS_IN_WAVE, Math.ceil((episodes - input.next) / size));
    await Promise.all(range(steps).map((step) => play(input.next + step * size)));
    input.next += steps * size;
    if (historyIsLong()) {
      await lease.suspend();
      await continueAsNew<typeof practice>(input);
    }
  }
  await lease.close({ decision: { practised: true } });
}
