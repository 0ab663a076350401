import { clamp, sum } from 'es-toolkit/math';
import { mapValues, own, range } from '../../core/collections';
import { required } from '../../core/errors';
import { seededRandom, shuffled, type Random } from '../../core/random';
import type { BreedingRules } from './config';
import type { GenesisEvent, Origin } from './events';
import { byRank, provenFitness, UNTESTED, type Genes, type Genome } from './genome';

/** A new genome, with the events that say how it came about. */
export interface Birth {
  genome: Genome;
  events: GenesisEvent[];
}

export interface Occasion {
  origin: Origin;
  debate?: string;
  /** A domain that the child is to be an expert in. */
  domain?: string;
}

const MOST_DOMAINS = 3;

/** Selection, crossover and mutation. All its chance comes from `random`, and it changes nothing that it is given. */
export class Breeder {
  /** @internal */
  readonly rules: BreedingRules;

  constructor(
    rules: BreedingRules,
    private readonly random: Random,
  ) {
    this.rules = rules;
  }

  found(promptTemplate: string, baseModel: string): Birth {
    const traits = Object.fromEntries(this.rules.traits.map((trait) => [trait, rounded(this.random())]));
    const genes = {
      traits,
      expertise: [this.anyOf(this.rules.expertise)],
      baseModel: this.anyOf([baseModel, ...this.rules.models]),
      promptTemplate,
    };
    return this.deliver(genes, [], { origin: 'founder' }, () => []);
  }

  /** `count` different parents, or all there are. */
  select(genomes: readonly Genome[], count: number): Genome[] {
    const left = byRank(genomes);
    const chosen: Genome[] = [];
    while (chosen.length < count && left.length > 0) chosen.push(...left.splice(this.placeAmong(left), 1));
    return chosen;
  }

  /** Those who stay: the best, or with selection turned off any. */
  cull(genomes: readonly Genome[], keep: number): Genome[] {
    const ordered = this.rules.selection === 'none' ? shuffled(genomes, this.random) : byRank(genomes);
    return ordered.slice(0, keep);
  }

  /** Each gene comes whole from one parent: the traits in order, then expertise, model and template. */
  crossover(a: Genes, b: Genes): Genes {
    const either = { ...a.traits, ...b.traits };
    const traits = Object.keys(either);
    const takesSecond = this.mask(traits.length + 3);
    const from = (gene: number): Genes => (takesSecond[gene] ? b : a);
    return {
      traits: mapValues(either, (value, trait) => own(from(traits.indexOf(trait)).traits, trait) ?? value),
      expertise: from(traits.length).expertise,
      baseModel: from(traits.length + 1).baseModel,
      promptTemplate: from(traits.length + 2).promptTemplate,
    };
  }

  mutate({ traits, expertise, baseModel, promptTemplate }: Genes, rate = this.rules.mutationRate): Genes {
    const { mutationStrength, models } = this.rules;
    const domain = this.random() < rate ? this.anyOf(this.rules.expertise) : undefined;
    return {
      traits: mapValues(traits, (value) =>
        this.random() < rate ? rounded(clamp(value + mutationStrength * this.normal(), 0, 1)) : value,
      ),
      expertise:
        domain === undefined
          ? expertise
          : expertise.includes(domain)
            ? expertise.filter((other) => other !== domain)
            : withDomain(expertise, domain),
      baseModel: models.length > 0 && this.random() < rate / 3 ? this.anyOf(models) : baseModel,
      promptTemplate,
    };
  }

  /** Two parents are crossed and the child mutated. One parent's child has every trait mutated, or it would be a copy. */
  breed([first, second]: readonly Genome[], occasion: Occasion = { origin: 'breeding' }): Birth {
    const parent = required(first, 'parent');
    const crossed = second ? this.crossover(parent, second) : parent;
    const genes = this.mutate(crossed, second ? undefined : 1);
    if (occasion.domain !== undefined) genes.expertise = withDomain(genes.expertise, occasion.domain);
    const changed = [
      ...Object.keys(genes.traits).filter((trait) => genes.traits[trait] !== crossed.traits[trait]),
      ...(['expertise', 'baseModel'] as const).filter(
        (gene) => String(genes[gene]) !== String(crossed[gene]),
      ),
    ];
    return this.deliver(genes, second ? [parent, second] : [parent], occasion, ({ id: child, parents }) => [
      ...(second ? [{ kind: 'crossover' as const, child, parents, method: this.rules.crossover }] : []),
      ...(changed.length > 0 ? [{ kind: 'mutation' as const, child, genes: changed }] : []),
    ]);
  }

  private deliver(
    genes: Genes,
    parents: Genome[],
    { origin, debate }: Occasion,
    history: (genome: Genome) => GenesisEvent[],
  ): Birth {
    const genome = {
      // A generator has only 32 bits of state, so half of the id comes from the genes.
      id: sixDigits(this.random) + sixDigits(seededRandom(JSON.stringify(genes))),
      ...genes,
      ...UNTESTED,
      generation: 1 + Math.max(-1, ...parents.map(({ generation }) => generation)),
      parents: parents.map(({ id }) => id),
    };
    return { genome, events: [...history(genome), { kind: 'spawn', genome, origin, debate }] };
  }

  private placeAmong(ranked: readonly Genome[]): number {
    const anyPlace = (): number => Math.floor(this.random() * ranked.length);
    const total = sum(ranked.map(provenFitness));
    switch (this.rules.selection) {
      case 'elite':
        return 0;
      case 'tournament':
        return Math.min(...range(this.rules.tournamentSize).map(anyPlace));
      case 'roulette': {
        let left = this.random() * total;
        const place = ranked.findIndex((genome) => (left -= provenFitness(genome)) < 0);
        return total > 0 ? Math.max(0, place) : anyPlace();
      }
      case 'none':
        return anyPlace();
    }
  }

  private mask(genes: number): boolean[] {
    const { crossover, crossoverPoints } = this.rules;
    if (crossover === 'uniform') return range(genes).map(() => this.random() < 0.5);
    const points = crossover === 'single-point' ? 1 : crossoverPoints;
    const cuts = shuffled(range(genes - 1, 1), this.random).slice(0, points);
    return range(genes).map((gene) => cuts.filter((cut) => cut <= gene).length % 2 === 1);
  }

  private anyOf<T>(items: readonly T[]): T {
    return required(items[Math.floor(this.random() * items.length)], 'choice');
  }

  private normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.random())) * Math.cos(2 * Math.PI * this.random());
  }
}

/** As the prompt shows it, so that no difference between genomes is without effect. */
function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}

function sixDigits(random: Random): string {
  return Math.floor(random() * 16 ** 6)
    .toString(16)
    .padStart(6, '0');
}

function withDomain(expertise: readonly string[], domain: string): string[] {
  return [domain, ...expertise.filter((other) => other !== domain)].slice(0, MOST_DOMAINS);
}
