// A run's side of `method: population`: its events go to the ledger and the stream, and its champion to `dev`.
import { required } from '../../core/errors';
import type { Steering } from '../../core/method/method';
import { adopt, superviseSearch } from '../../core/run/adoption';
import { note, tellMerge } from '../../core/run/state';
import { fail } from '../../core/run/transitions';
import type { Census } from './records';
import type { Breeding } from './search';

export const populationSteering: Steering = {
  neededSplits: ({ population, confirm }) =>
    population?.hasQuestion ? [] : confirm ? ['train', 'test'] : ['train'],
  isReadOnly: ({ population }) => population?.hasQuestion === true,
  exclusiveWork: ({ population }) =>
    population?.hasQuestion || population?.compare ? undefined : "breeding this library's population",
  restore: (state, { population }) => void (state.population = population),
  skipsSearch: ({ population }) => population?.compare !== undefined,
  steer(state) {
    const plan = required(state.settings.population, 'population settings');
    const completed = state.population?.completed ?? 0;
    superviseSearch(state, { plan, completed, unchallenged: 0, steps: 0 } satisfies Breeding);
  },
  receive(state, { generation, size, champion, events, news, transcript, faults }: Census) {
    const hasQuestion = state.settings.population?.hasQuestion;
    tellMerge(state, { type: 'append', entries: events });
    for (const each of news) note(state, each);
    const completed =
      (state.population?.completed ?? 0) +
      news.filter(({ type }) => type === 'genesis:generation_complete').length;
    state.population = {
      generation,
      size,
      completed,
      champion: champion ? { id: champion.id, fitness: champion.fitness } : state.population?.champion,
      answer: hasQuestion ? transcript : undefined,
    };
    state.faults.agentErrors += faults?.failed ?? 0;
    state.faults.lastAgentError = faults?.last ?? state.faults.lastAgentError;
    if (faults && faults.failed === faults.turns)
      fail(state, `the agent failed in each of ${faults.turns} turns`);
    else if (champion && !hasQuestion)
      adopt(state, champion.prompt, `genome ${champion.id} leads generation ${generation}`);
  },
  look: ({ settings }) => ({ pair: settings.population?.compare }),
  status: ({ population }) => ({ population }),
};
