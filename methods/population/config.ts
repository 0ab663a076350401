import { omit } from 'es-toolkit/object';
import { z } from 'zod';
import { choice, count, positive, section, share, text } from '../../core/config/building-blocks';
import { meaningless } from '../../core/config/method-keys';
import { sharedShape } from '../../core/config/schema';
import { isRecord } from '../../core/json';
import type { ConfigRules } from '../../core/method/method';
import { TRAITS } from './expression';

const DEFAULT_DOMAINS = [
  'mathematics',
  'logic',
  'science',
  'language',
  'security',
  'performance',
  'architecture',
  'testing',
];

const TRIGGERS = ['performance', 'novelty', 'synergy', 'stagnation'] as const;
export type Trigger = (typeof TRIGGERS)[number];

const word = text.regex(/^[\p{L}\p{N}][\p{L}\p{N}_ -]{0,39}$/u, 'must be a word or two');
const words = z.array(word).min(1).max(64);

export const breedingSchema = section({
  size: count.min(2).max(500).default(8),
  keep: share.default(0.5),
  selection: choice(['tournament', 'roulette', 'elite', 'none']).default('tournament'),
  tournamentSize: count.min(2).default(4),
  crossover: choice(['single-point', 'multi-point', 'uniform']).default('uniform'),
  crossoverPoints: count.default(2),
  mutationRate: share.default(0.3),
  mutationStrength: positive.default(0.15),
  traits: words.default(Object.keys(TRAITS)),
  expertise: words.default(DEFAULT_DOMAINS),
  models: z.array(text).default([]),
});

export const debateSchema = section({
  maxDepth: z.int().min(0).max(5).default(2),
  minComplexity: share.default(0.6),
  spawnThreshold: share.default(0.8),
  calls: count.default(60),
  seconds: positive.default(1800),
  triggers: z.array(choice(TRIGGERS)).default([...TRIGGERS]),
});

const populationSchema = breedingSchema
  .extend({
    generations: count.default(10),
    debates: count.max(500).optional(),
    debaters: count.min(2).max(12).optional(),
    promptMutationRate: share.optional(),
    wins: choice(['scorer', 'votes']).default('scorer'),
    compare: z.tuple([text, text], 'must be two genome ids').optional(),
  })
  .prefault({});

export type BreedingRules = z.output<typeof breedingSchema>;
export type DebateRules = z.output<typeof debateSchema>;

declare module '../../core/config/schema' {
  interface Config {
    population: z.output<typeof populationSchema>;
    debate: DebateRules;
    question?: string;
  }
}

const DEFAULT_TEMPLATE = 'Do what the message asks. Reply with the answer alone.';

/** What only breeding reads, and so not a run that holds one debate. */
const BREEDING_KEYS = ['proposer', 'goal', 'stop'];
const GENERATION_KEYS = [
  'generations',
  'debates',
  'promptMutationRate',
  'keep',
  'selection',
  'tournamentSize',
  'wins',
  'compare',
];

export const populationConfig = {
  shape: {
    population: populationSchema,
    debate: debateSchema.prefault({}),
    question: text.max(100_000).optional(),
  },
  needs: ({ question }) => ['agent', ...(question ? [] : ['data'])],

  refusals(config) {
    const { population, question, confirm } = config;
    const isUnscored = population.wins === 'votes' || question !== undefined;
    return [
      [['stop.target'], true, meaningless(config)],
      [['scorer', ...(confirm ? ['confirm'] : [])], isUnscored, 'has no meaning where votes decide'],
      [
        [...BREEDING_KEYS, ...GENERATION_KEYS.map((key) => `population.${key}`)],
        question !== undefined,
        'has no meaning with a question, which is debated once',
      ],
      [
        ['population.compare'],
        isUnscored || !confirm,
        'is a sealed test, and so needs a scorer and "confirm: true"',
      ],
      [
        ['population.crossoverPoints'],
        population.crossover !== 'multi-point',
        'needs "crossover: multi-point"',
      ],
      [['population.tournamentSize'], population.selection !== 'tournament', 'needs "selection: tournament"'],
    ];
  },

  withDefaults(config, fields) {
    const hasDefaultSplit = config.data.split === undefined && config.data.train === undefined;
    return {
      ...config,
      artifacts: fields.includes('artifacts')
        ? config.artifacts
        : sharedShape.artifacts.parse({ champion: { initial: DEFAULT_TEMPLATE } }),
      // Debates are its only measure, so it has no use for validation rows.
      data: hasDefaultSplit
        ? { ...config.data, split: { train: 0.75, validation: 0, test: 0.25 } }
        : config.data,
      confirm: config.confirm && config.question === undefined && config.population.wins === 'scorer',
    };
  },
} satisfies ConfigRules;

/** A config, as written, for one debate. Its data stays, as it may name the library, but is not read. */
export function forOneDebate(written: Record<string, unknown>, question: string): Record<string, unknown> {
  const { population } = written;
  return {
    ...omit(written, [...BREEDING_KEYS, 'scorer', 'confirm']),
    population: isRecord(population) ? omit(population, GENERATION_KEYS) : population,
    question,
  };
}
