import { z } from 'zod';
import { DEFAULT_DOMAINS, TRAITS, TRIGGERS } from '../population/vocabulary';
import { choice, count, positive, section, share, text } from './building-blocks';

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

export const populationSchema = breedingSchema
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
