// A population's provenance. Each event is one ledger record, and the population is what they add up to.
import type { Hash } from '../../core/names';
import type { Genome, Standing } from './genome';
import type { Trigger } from './vocabulary';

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

export const GENESIS_KINDS = [
  'spawn',
  'crossover',
  'mutation',
  'selection',
  'elimination',
  'fitness_update',
  'fractal_spawn',
  'fractal_merge',
  'debate_end',
] as const;

export function isGenesis<T extends { kind: string }>(entry: T): entry is T & GenesisEvent {
  return (GENESIS_KINDS as readonly string[]).includes(entry.kind);
}

export function describeGenesis(event: GenesisEvent): string {
  switch (event.kind) {
    case 'spawn':
      return `Spawn ${event.genome.id} (${event.origin}, generation ${event.genome.generation})`;
    case 'crossover':
      return `Cross ${event.parents.join(' and ')} into ${event.child} (${event.method})`;
    case 'mutation':
      return `Mutate ${event.child}: ${event.genes.join(', ')}`;
    case 'selection':
      return `Select ${event.survivors.length} survivors for generation ${event.generation} (${event.method})`;
    case 'elimination':
      return `Eliminate ${event.id}`;
    case 'fitness_update':
      return `Fitness of ${event.id}: ${event.standing.fitness.toFixed(3)} over ${event.standing.debates} debates, Elo ${Math.round(event.standing.elo)}`;
    case 'fractal_spawn':
      return `Open sub-debate ${event.debate} at depth ${event.depth}`;
    case 'fractal_merge':
      return `Merge sub-debate ${event.debate}: ${event.success ? 'resolved' : 'unresolved'}`;
    case 'debate_end':
      return `End debate ${event.debate} ${event.success ? 'with' : 'without'} a majority`;
  }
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

export function newsOf(events: readonly GenesisEvent[]): GenesisNews[] {
  return events.flatMap((event): GenesisNews[] => {
    if (event.kind === 'spawn')
      return [
        {
          type: 'genesis:spawn',
          genome: event.genome.id,
          origin: event.origin,
          parents: event.genome.parents,
        },
      ];
    if (event.kind === 'crossover' || event.kind === 'mutation')
      return [{ type: `genesis:${event.kind}`, genome: event.child }];
    return event.kind === 'fitness_update'
      ? [{ type: 'genesis:fitness_update', genome: event.id, fitness: event.standing.fitness }]
      : [];
  });
}
