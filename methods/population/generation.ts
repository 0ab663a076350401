// A population from one generation to the next. Each step returns the new population with the events that lead to it.
import { difference, intersection } from 'es-toolkit/array';
import { range } from '../../core/collections';
import { shuffled, type Random } from '../../core/random';
import type { Breeder } from './breeder';
import type { Transcript } from './debate/transcript';
import type { GenesisEvent } from './events';
import { standingsAfter } from './fitness';
import { byRank, type Genome } from './genome';

export interface Population {
  generation: number;
  genomes: Genome[];
  /** Those of them that were born in this generation's debates. */
  newborn: string[];
}

export interface Change {
  population: Population;
  events: GenesisEvent[];
}

export function withFounders(
  population: Population,
  breeder: Breeder,
  count: number,
  template: string,
  baseModel: string,
): Change {
  const births = range(Math.max(0, count)).map(() => breeder.found(template, baseModel));
  return {
    population: { ...population, genomes: [...population.genomes, ...births.map(({ genome }) => genome)] },
    events: births.flatMap(({ events }) => events),
  };
}

/** Who sits in each debate, by position. Everyone sits about equally often. */
export function seating(size: number, debaters: number, debates: number, random: Random): number[][] {
  let queue: number[] = [];
  return range(debates).map(() => {
    if (queue.length < debaters) {
      const fresh = shuffled(range(size), random);
      queue = [...queue, ...difference(fresh, queue), ...intersection(fresh, queue)];
    }
    return queue.splice(0, Math.min(debaters, size));
  });
}

/** Takes in the genomes that debates gave birth to and, if the debates are `rated`, what each debater earned. */
export function afterDebates(
  population: Population,
  transcripts: readonly Transcript[],
  rated = true,
): Change {
  const genomes = new Map(population.genomes.map((genome) => [genome.id, genome]));
  const events = transcripts.flatMap(({ id, seats, events: own, hasMajority }): GenesisEvent[] => [
    ...own,
    { kind: 'debate_end', debate: id, debaters: seats.map(({ genome }) => genome.id), success: hasMajority },
  ]);
  const born = events.flatMap((event) => (event.kind === 'spawn' ? [event.genome] : []));
  for (const genome of born) genomes.set(genome.id, genome);
  const updates = new Map<string, GenesisEvent>();
  for (const transcript of rated ? transcripts : []) {
    const standings = standingsAfter(transcript, ({ genome }) => genomes.get(genome.id) ?? genome);
    for (const [id, standing] of standings) {
      const genome = genomes.get(id);
      if (genome === undefined) continue;
      genomes.set(id, { ...genome, ...standing });
      updates.set(id, { kind: 'fitness_update', id, standing });
    }
  }
  return {
    population: {
      ...population,
      genomes: [...genomes.values()],
      newborn: [...population.newborn, ...born.map(({ id }) => id)],
    },
    events: [...events, ...updates.values()],
  };
}

export function withOnly(population: Population, survivors: readonly Genome[]): Change {
  return {
    population: { ...population, genomes: intersection(population.genomes, survivors), newborn: [] },
    events: difference(population.genomes, survivors).map(({ id }) => ({ kind: 'elimination', id })),
  };
}

/** The best survive. Genomes born in debates, which have had no fair trial yet, take up to half of the other places, and children the rest. */
export function nextGeneration(population: Population, breeder: Breeder): Change {
  const { size, keep, selection } = breeder.rules;
  const generation = population.generation + 1;
  const isNewborn = ({ id }: Genome): boolean => population.newborn.includes(id);
  const elders = breeder.cull(
    population.genomes.filter((genome) => !isNewborn(genome)),
    Math.max(1, Math.round(size * keep)),
  );
  const survivors = [
    ...elders,
    ...breeder.cull(population.genomes.filter(isNewborn), Math.floor((size - elders.length) / 2)),
  ];
  const culled = withOnly(population, survivors);
  const births = range(size - survivors.length).map(() => breeder.breed(breeder.select(elders, 2)));
  return {
    population: {
      generation,
      genomes: [...culled.population.genomes, ...births.map(({ genome }) => genome)],
      newborn: [],
    },
    events: [
      { kind: 'selection', generation, method: selection, survivors: survivors.map(({ id }) => id) },
      ...culled.events,
      ...births.flatMap(({ events }) => events),
    ],
  };
}

/** Gives a child of this change another template, before its birth is recorded. */
export function withTemplate({ population, events }: Change, id: string, promptTemplate: string): Change {
  const rewritten = (genome: Genome): Genome => (genome.id === id ? { ...genome, promptTemplate } : genome);
  return {
    population: { ...population, genomes: population.genomes.map(rewritten) },
    events: events.flatMap((event): GenesisEvent[] =>
      event.kind === 'spawn' && event.genome.id === id
        ? [
            { kind: 'mutation', child: id, genes: ['promptTemplate'] },
            { ...event, genome: rewritten(event.genome) },
          ]
        : [event],
    ),
  };
}

export function championOf({ genomes }: Population): Genome | undefined {
  return byRank(genomes).find(({ debates }) => debates > 0);
}
