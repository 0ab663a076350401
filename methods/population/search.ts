import type { Hash } from '../../core/names';
import { seededRandom } from '../../core/random';
import type { StopReason } from '../../core/run/events';
import type { Search } from '../../core/search/search';
import { seating } from './generation';
import { SPEECHES, type Census, type DebatePlan, type PopulationSettings } from './records';

export interface Breeding {
  plan: PopulationSettings;
  census?: Census;
  /** The generations that the run has completed, and how many of the last had the same champion. */
  completed: number;
  unchallenged: number;
  /** Its debates and breedings so far. */
  steps: number;
}

/** Generation after generation: breed → debate → rate. */
export async function breedGenerations(search: Search<Breeding>, state: Breeding): Promise<void> {
  const [{ settings, sizes }, { plan }] = [search, state];

  function take(next: Census): Census {
    search.tell(next);
    return (state.census = next);
  }

  function hold(planned: DebatePlan): Promise<Hash | undefined> {
    const least = Math.min(plan.debateCalls, SPEECHES * planned.seats.length);
    const calls = Math.min(plan.debateCalls, 3 * least);
    const terms = { kind: 'rollout', calls, fewestCalls: least, rank: 1 } as const;
    return search.spend('holdDebate', () => ({ planned }), terms);
  }

  function debatesFor({ population, generation, size }: Census): DebatePlan[] {
    const name = (number: number): string => `${search.runId}-${generation}-${number}`;
    // The population is stored best first.
    if (plan.hasQuestion)
      return [{ id: name(1), step: 1, population, seats: [...Array(Math.min(size, plan.debaters)).keys()] }];
    return seating(size, plan.debaters, plan.debates, seededRandom(settings.seed, 'seats', generation)).map(
      (seats, index) => ({
        id: name(index + 1),
        step: ++state.steps,
        population,
        seats,
        task: (generation * plan.debates + index) % sizes.train,
      }),
    );
  }

  function reasonToStop(): StopReason | undefined {
    if (state.unchallenged >= (settings.patience ?? Infinity)) return 'patience';
    return state.completed >= plan.generations ? 'budget' : undefined;
  }

  async function open(): Promise<Census> {
    const { steps, ...opened } = await search.ask('openPopulation', {});
    state.steps = steps;
    return take(opened);
  }

  let census = state.census ?? (await open());
  while (search.isOver !== 'ended' && reasonToStop() === undefined) {
    const leader = census.champion?.id;
    if (census.isRated && !plan.hasQuestion) {
      const input = { from: census, step: ++state.steps };
      const bred = await search.spend('breed', () => input, { kind: 'proposal', calls: plan.mutations });
      if (bred === undefined) break;
      census = take(bred);
    }
    const transcripts = (await Promise.all(debatesFor(census).map(hold))).filter(
      (each) => each !== undefined,
    );
    if (transcripts.length === 0) break;
    census = take(await search.ask('rateDebates', { population: census.population, transcripts }));
    state.completed++;
    state.unchallenged = census.champion?.id === leader ? state.unchallenged + 1 : 0;
    if (search.isOver === 'handover') await search.continueFrom(state);
  }
  search.stop(reasonToStop());
}
