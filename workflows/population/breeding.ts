import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import { seating } from '../../core/population/generation';
import { SPEECHES, type Census, type Motion } from '../../core/population/messages';
import { seededRandom } from '../../core/random';
import type { StopReason } from '../../core/run/events';
import { control, EXPLORATION_PRIORITY, rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { historyIsLong } from '../history';
import { Lease } from '../leasing/lease';
import { callDebate } from './debate';

export interface BreedingInput extends ChildInput {
  census?: Census;
  /** The generations that the run has completed, and how many of the last had the same champion. */
  completed: number;
  unchallenged: number;
}

/** Generation after generation: breed → debate → rate. */
export async function breeding(input: BreedingInput): Promise<void> {
  const { scope, settings, sizes, rolloutQueue } = input;
  const plan = required(settings.population, 'population settings');
  const unreported: Census[] = [];
  const lease = new Lease(input.lease, {
    hasUrgentNews: () => unreported.length > 0,
    takeNews: () => ({ censuses: unreported.splice(0) }),
  });

  function take(next: Census): Census {
    unreported.push(next);
    input.census = next;
    return next;
  }

  function hold(motion: Motion): Promise<Hash | undefined> {
    let sittings = 0;
    const least = Math.min(plan.debateCalls, SPEECHES * motion.seats.length);
    return lease.spend({
      kind: 'rollout',
      calls: Math.min(plan.debateCalls, 3 * least),
      fewestCalls: least,
      rank: 1,
      run: (terms) =>
        callDebate(
          `${workflowInfo().workflowId}-debate-${motion.id.split('-').slice(-2).join('-')}-${++sittings}`,
          { scope, settings, rolloutQueue, start: motion, terms },
          () => !lease.isRunning,
        ),
    });
  }

  function motionsFor({ population, generation, size }: Census): Motion[] {
    const name = (number: number): string => `${scope.run.id}-${generation}-${number}`;
    // The population is stored best first.
    if (plan.hasQuestion)
      return [{ id: name(1), population, seats: [...Array(Math.min(size, plan.debaters)).keys()] }];
    return seating(size, plan.debaters, plan.debates, seededRandom(settings.seed, 'seats', generation)).map(
      (seats, index) => ({
        id: name(index + 1),
        population,
        seats,
        task: (generation * plan.debates + index) % sizes.train,
      }),
    );
  }

  function reasonToStop(): StopReason | undefined {
    return input.unchallenged >= (settings.patience ?? Infinity)
      ? 'patience'
      : input.completed >= plan.generations
        ? 'budget'
        : undefined;
  }

  let census = input.census ?? take(await control.openPopulation(scope.run));
  while (!lease.ended && reasonToStop() === undefined) {
    const leader = census.champion?.id;
    if (census.isRated && !plan.hasQuestion) {
      const from = census;
      const bred = await lease.spend({
        kind: 'proposal',
        calls: plan.mutations,
        run: (terms) => rolloutActivities(input, EXPLORATION_PRIORITY).breed({ ...scope, terms, from }),
      });
      if (bred?.census === undefined) break;
      census = take(bred.census);
    }
    const transcripts = (await Promise.all(motionsFor(census).map(hold))).filter(
      (each) => each !== undefined,
    );
    if (transcripts.length === 0) break;
    census = take(await control.rateDebates({ run: scope.run, population: census.population, transcripts }));
    input.completed++;
    input.unchallenged = census.champion?.id === leader ? input.unchallenged + 1 : 0;
    if (historyIsLong()) {
      await lease.suspend();
      await continueAsNew<typeof breeding>(input);
    }
  }
  await lease.close({ stopReason: reasonToStop() });
}
