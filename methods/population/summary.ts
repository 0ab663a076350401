import { pick } from 'es-toolkit/object';
import { whole } from '../../core/figures';
import type { Summary } from '../../core/method/method';
import type { Point } from '../../core/run/curve';
import { counted } from '../../core/text';
import type { Transcript, Turn } from './debate/transcript';
import { describeGenesis, isGenesis } from './events';
import type { PopulationProgress } from './records';

export interface DebateResult extends Pick<
  Transcript,
  'id' | 'depth' | 'point' | 'answer' | 'hasMajority' | 'wasCut'
> {
  debaters: string[];
  turns: Turn[];
  children: DebateResult[];
}

declare module '../../core/run/result' {
  interface RunResult {
    population?: Pick<PopulationProgress, 'generation' | 'size' | 'champion'>;
    /** For a run with a `question`. */
    debate?: DebateResult;
  }
}

function debateResultOf(debate: Transcript): DebateResult {
  return {
    ...pick(debate, ['id', 'depth', 'point', 'answer', 'hasMajority', 'wasCut']),
    debaters: debate.seats.map(({ genome }) => genome.id),
    turns: debate.turns,
    children: debate.children.map(debateResultOf),
  };
}

export const populationSummary: Summary = {
  async result(blobs, _, stored) {
    if (stored.population === undefined) return {};
    const { generation, size, champion, answer } = stored.population;
    return {
      population: { generation, size, champion },
      debate: answer === undefined ? undefined : debateResultOf(await blobs.value<Transcript>(answer)),
    };
  },

  warnings({ settings }, { population, stopReason }, { untested }) {
    const [held, wanted] = [population?.completed ?? 0, settings.population?.generations ?? 0];
    const isCut = stopReason === 'budget' && held < wanted && !settings.population?.hasQuestion;
    return [isCut && `The budget ended after ${held} of ${counted(wanted, 'generation')}.`, untested];
  },

  rows: ({ population }, changed) => [
    changed,
    population?.champion && [
      'Champion',
      `${population.champion.id}, with fitness ${population.champion.fitness.toFixed(3)}, of ${whole(population.size)} in generation ${population.generation}`,
    ],
  ],

  counters: ({ population }) => [population && `generation ${population.generation}`],

  whyStopped: ({ stopReason }, usual) =>
    stopReason === 'budget' ? `${usual}, or population.generations was reached` : usual,

  describeEvent: (event) =>
    event.type === 'genesis:generation_complete'
      ? `generation ${event.generation}: mean fitness ${event.meanFitness.toFixed(3)} after ${counted(event.debates, 'debate')}; ${event.champion} leads with ${event.fitness.toFixed(3)}`
      : undefined,

  describeEntry: (entry) => (isGenesis(entry) ? describeGenesis(entry) : undefined),
  hidesEntry: isGenesis,
  curve(records) {
    const generations = records
      .flatMap(({ events }) => events)
      .filter((event) => event.type === 'genesis:generation_complete');
    const points = (key: 'fitness' | 'meanFitness'): Point[] =>
      generations.map((each) => ({
        calls: each.calls,
        value: each[key],
        note: `generation ${each.generation}`,
      }));
    return {
      line: { name: "The champion's fitness", points: points('fitness') },
      dots: { name: 'Mean fitness', points: points('meanFitness') },
    };
  },
};
