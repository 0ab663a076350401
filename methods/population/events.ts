// A population's provenance. Each event is one ledger record, and the population is what they add up to.
import type { Hash } from '../../core/names';
import type { Trigger } from './config';
import type { Genome, Standing } from './genome';

export type Origin = 'founder' | 'breeding' | 'specialist' | Trigger;

export type GenesisEvent =
  | { kind: 'spawn'; genome: Genome; origin: Origin; debate?: string }
  | { kind: 'crossover'; child: string; parents: string[]; method: string }
  /** `genes` names those that changed. */
  | { kind: 'mutation'; child: string; genes: string[] }
  | { kind: 'selection'; generation: number; method: string; survivors: string[] }
  | { kind: 'elimination'; id: string }
  | { kind: 'fitness_update'; id: string; standing: Standing }
  | {
      kind: 'fractal_spawn';
      debate: string;
      parent: string;
      depth: number;
      point: string;
      specialists: string[];
    }
  | { kind: 'fractal_merge'; debate: string; parent: string; success: boolean }
  | { kind: 'debate_end'; debate: string; debaters: string[]; success: boolean; transcript?: Hash };

type Kind = GenesisEvent['kind'];
type EventOf = { [Event in GenesisEvent as Event['kind']]: Event };

const DESCRIPTIONS: { [Each in Kind]: (event: EventOf[Each]) => string } = {
  spawn: ({ genome, origin }) => `Spawn ${genome.id} (${origin}, generation ${genome.generation})`,
  crossover: ({ parents, child, method }) => `Cross ${parents.join(' and ')} into ${child} (${method})`,
  mutation: ({ child, genes }) => `Mutate ${child}: ${genes.join(', ')}`,
  selection: ({ survivors, generation, method }) =>
    `Select ${survivors.length} survivors for generation ${generation} (${method})`,
  elimination: ({ id }) => `Eliminate ${id}`,
  fitness_update: ({ id, standing: { fitness, debates, elo } }) =>
    `Fitness of ${id}: ${fitness.toFixed(3)} over ${debates} debates, Elo ${Math.round(elo)}`,
  fractal_spawn: ({ debate, depth }) => `Open sub-debate ${debate} at depth ${depth}`,
  fractal_merge: ({ debate, success }) =>
    `Merge sub-debate ${debate}: ${success ? 'resolved' : 'unresolved'}`,
  debate_end: ({ debate, success }) => `End debate ${debate} ${success ? 'with' : 'without'} a majority`,
};

export const GENESIS_KINDS = Object.keys(DESCRIPTIONS) as Kind[];

export function isGenesis<T extends { kind: string }>(entry: T): entry is T & GenesisEvent {
  return Object.hasOwn(DESCRIPTIONS, entry.kind);
}

export function describeGenesis<Each extends Kind>(event: EventOf[Each] & { kind: Each }): string {
  return DESCRIPTIONS[event.kind](event);
}

/** What a run's event stream carries of it: ids and numbers, since that passes through histories. */
export type GenesisNews =
  | { type: 'genesis:spawn'; genome: string; origin: Origin; parents: string[] }
  | { type: 'genesis:crossover' | 'genesis:mutation'; genome: string }
  | { type: 'genesis:fitness_update'; genome: string; fitness: number }
  | {
      type: 'genesis:generation_complete';
      generation: number;
      debates: number;
      champion: string;
      fitness: number;
      meanFitness: number;
    };

export function newsOf(event: GenesisEvent): GenesisNews[] {
  if (event.kind === 'spawn') {
    const { id, parents } = event.genome;
    return [{ type: 'genesis:spawn', genome: id, origin: event.origin, parents }];
  }
  if (event.kind === 'crossover' || event.kind === 'mutation')
    return [{ type: `genesis:${event.kind}`, genome: event.child }];
  return event.kind === 'fitness_update'
    ? [{ type: 'genesis:fitness_update', genome: event.id, fitness: event.standing.fitness }]
    : [];
}
