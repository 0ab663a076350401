// Breeding and debating in this process, with no server. A run does the same, durably.
import { omit } from 'es-toolkit/object';
import type { z } from 'zod';
import { checked } from '../../../core/config/explain';
import { InputError } from '../../../core/errors';
import { seededRandom } from '../../../core/random';
import { Breeder } from '../breeder';
import { breedingSchema, debateSchema, type BreedingRules, type DebateRules } from '../config';
import { advance, type DebateContext } from '../debate/phases';
import type { Floor } from '../debate/speeches';
import { openDebate, type Transcript } from '../debate/transcript';
import { promptOf } from '../expression';
import {
  afterDebates,
  championOf,
  nextGeneration,
  withFounders,
  withOnly,
  withTemplate,
  type Change,
  type Population,
} from '../generation';
import { byRank, type Genome } from '../genome';
import { GenesisLedger } from './genesis-ledger';

export type BreedingOptions = z.input<typeof breedingSchema> & { seed?: number | string };

/** Selection, crossover and mutation. Equal options and calls give equal genomes. */
export class GenomeBreeder extends Breeder {
  constructor({ seed = 0, ...rules }: BreedingOptions = {}) {
    super(checked(breedingSchema, rules), seededRandom(seed));
  }
}

export interface PopulationOptions extends BreedingOptions {
  /** Default: a new one in memory. */
  ledger?: GenesisLedger;
  /** Mutates a child's template, as a model would. Null leaves it. */
  rewritePrompt?: (child: Genome) => Promise<string | null>;
}

/** A population whose every change is recorded in its ledger, and which is read from there. */
export class PopulationManager {
  readonly ledger: GenesisLedger;
  private readonly options: BreedingOptions;
  private readonly rewritePrompt: PopulationOptions['rewritePrompt'];

  constructor({ ledger = new GenesisLedger(), rewritePrompt, ...options }: PopulationOptions = {}) {
    this.ledger = ledger;
    this.rewritePrompt = rewritePrompt;
    this.options = options;
    checked(breedingSchema, omit(options, ['seed']));
  }

  population(): Promise<Population> {
    return this.ledger.replay();
  }

  async champion(): Promise<Genome | undefined> {
    return championOf(await this.population());
  }

  /** Fills the population up to its size with random genomes. */
  found(promptTemplate: string, baseModel = 'hook'): Promise<Population> {
    return this.change((now, breeder) =>
      withFounders(now, breeder, breeder.rules.size - now.genomes.length, promptTemplate, baseModel),
    );
  }

  /** Updates fitness and Elo, and takes in the genomes that the debates gave birth to. */
  rate(transcripts: readonly Transcript[]): Promise<Population> {
    return this.change((now) => afterDebates(now, transcripts));
  }

  cull(keepTop: number): Promise<Population> {
    return this.change((now) => withOnly(now, byRank(now.genomes).slice(0, keepTop)));
  }

  /** Culls, and breeds the next generation. */
  evolve(): Promise<Population> {
    return this.change(async (now, breeder) => {
      if (now.genomes.length === 0) throw new InputError('the population is empty: call found() first');
      let change = nextGeneration(now, breeder);
      for (const event of change.events) {
        const template = event.kind === 'spawn' && (await this.rewritePrompt?.(event.genome));
        if (template) change = withTemplate(change, event.genome.id, template);
      }
      return change;
    });
  }

  private async change(
    make: (now: Population, breeder: Breeder) => Change | Promise<Change>,
  ): Promise<Population> {
    const chronicle = await this.ledger.chronicle();
    const breeder = new GenomeBreeder({
      ...this.options,
      seed: `${this.options.seed ?? 0}/${chronicle.events.length}`,
    });
    await this.ledger.record((await make(chronicle.population(), breeder)).events);
    return this.population();
  }
}

type Scorer = (answer: string) => number | Promise<number>;

export interface DebateOptions extends z.input<typeof debateSchema> {
  /** One turn. `system` is the genome's prompt. */
  ask: (turn: Floor & { system: string; genome: Genome }) => Promise<string>;
  /** For specialists, and for genomes that are born during a debate. */
  breeding?: BreedingOptions;
}

/** Holds debates and their sub-debates. */
export class FractalOrchestrator {
  private readonly rules: { debate: DebateRules; breeding: BreedingRules; seed: number | string };
  private readonly ask: DebateOptions['ask'];
  private held = 0;

  constructor({ ask, breeding = {}, ...rules }: DebateOptions) {
    this.ask = ask;
    this.rules = {
      debate: checked(debateSchema, rules),
      breeding: new GenomeBreeder(breeding).rules,
      seed: breeding.seed ?? 0,
    };
  }

  /** With `score`, that decides who wins, and not the vote. `id` must be new to the ledger that the debate is rated in. */
  debate(
    question: string,
    genomes: readonly Genome[],
    { id, score }: { id?: string; score?: Scorer } = {},
  ): Promise<Transcript> {
    if (genomes.length < 2) throw new InputError('a debate needs at least two genomes');
    const { calls, seconds } = this.rules.debate;
    const name =
      id ??
      `debate-${Math.floor(seededRandom(question, JSON.stringify(genomes))() * 2 ** 32).toString(16)}-${++this.held}`;
    const left = { calls, ms: 1000 * seconds };
    return this.conduct(openDebate({ id: name, depth: 0, question, left }, genomes), score);
  }

  private async conduct(opening: Transcript, score?: Scorer): Promise<Transcript> {
    const context: DebateContext = {
      ...this.rules,

      speak: async (genome, floor) => {
        const began = Date.now();
        const text = await this.ask({ ...floor, system: promptOf(genome), genome });
        const ms = Date.now() - began;
        return { text, ms, score: floor.speech === 'propose' ? await score?.(text) : undefined };
      },
    };
    let debate = opening;
    while (debate.next !== 'done')
      debate = await advance(debate, context, debate.pending && (await this.conduct(debate.pending)));
    return debate;
  }
}
