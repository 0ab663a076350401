// A run's side of `method: population`: its events go to the ledger and the stream, and its champion to `dev`.
import type { Hash } from '../names';
import type { Census } from '../population/messages';
import { adopt } from './adoption';
import { fail } from './standing';
import { note, tellMerge, type RunState } from './state';

export interface PopulationProgress {
  generation: number;
  size: number;
  /** The generations that this run has completed. */
  completed: number;
  champion?: { id: string; fitness: number };
  /** The debate on the run's one question. */
  answer?: Hash;
}

export function receiveCensus(
  state: RunState,
  { generation, size, champion, events, news, transcript, faults }: Census,
): void {
  const hasQuestion = state.settings.population?.hasQuestion;
  tellMerge(state, { type: 'chronicle', events });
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
}
