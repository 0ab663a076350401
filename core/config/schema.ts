import { z } from 'zod';
import type { MethodName } from '../method/extensions';
import { choice, count, httpUrl, name, positive, seconds, section, share, text } from './building-blocks';
import {
  agentModelSchema,
  benchmarkSchema,
  evolvableSchema,
  hookSchemas,
  modelSchema,
  presetSchema,
} from './hooks';
import { MAX_CONCURRENCY } from './limits';
import { argv, sandboxSchema } from './sandbox';
import { HOOKS, objectivesSchema, oneScorerSchema, scorerSchema } from './scorers';

export const FEWEST_CALLS = 20;
export const DEFAULT_BUDGET: Budget = Object.freeze({ calls: 4000 });
/** What a run with no config and no prompt starts from. It states no task, so the search drafts one. */
export const DEFAULT_PROMPT = 'Do the task in the message. Reply with the answer alone.\n';

const DEFAULT_MARGIN = 0.05;

const oneOrMore = z.union([text.transform((one) => [one]), z.array(text)]);

const rows = z.array(z.record(z.string(), z.json()));

const dataSchema = section({
  path: text.optional(),
  train: text.optional(),
  validation: text.optional(),
  test: text.optional(),
  rows: z
    .union([rows, z.record(z.string(), rows)], 'must be a list of rows, or one for each split')
    .optional(),
  huggingface: section({
    dataset: text,
    config: text.default('default'),
    split: text.default('train'),
    limit: count.optional(),
  }).optional(),
  benchmark: benchmarkSchema.optional(),
  input: oneOrMore.optional(),
  expected: text.optional(),
  meta: oneOrMore.default([]),
  files: text.optional(),
  scorerFiles: text.optional(),
  cluster: text.optional(),
  split: section({ train: share.default(0), validation: share.default(0), test: share.default(0) })
    .refine(
      ({ train, validation, test }) => Math.abs(train + validation + test - 1) < 0.011,
      'train, validation and test must add up to 1',
    )
    .optional(),
});

const artifactSchema = section({
  strategy: choice(['single-slot', 'append-rules', 'keyed-rules', 'file-tree']).default('single-slot'),
  initial: z.string().optional(),
  path: text.optional(),
  tool: text.optional(),
  keys: z.array(text).min(1).optional(),
  mount: z.string().optional(),
  exclude: oneOrMore.optional(),
  frozenFiles: oneOrMore.optional(),
  frozenSections: oneOrMore.optional(),
  tests: argv.optional(),
  maxChars: count.optional(),
  blastRadius: share.default(0.2),
  frozen: z.boolean().default(false),
  approval: z.boolean().default(false),
  dependsOn: z.array(name).default([]),
});

export const budgetSchema = section({
  calls: count.optional(),
  usd: positive.optional(),
  tokens: count.optional(),
  minutes: positive.optional(),
});

export const concurrencySchema = count.max(MAX_CONCURRENCY, `must be at most ${MAX_CONCURRENCY}`);

function policy<const Names extends readonly [string, ...string[]]>(names: Names) {
  return z.union([choice(names), section({ module: text, files: z.array(text).optional() })], {
    error: `must be one of ${names.join(', ')}, or {module: ./file.js#export}`,
  });
}

/** The keys that belong to no one method. */
export const sharedShape = {
  name: name.optional(),
  library: name.optional(),
  goal: text.optional(),
  data: dataSchema.prefault({}),
  artifacts: z.record(name, artifactSchema).default({}),
  agent: z
    .union([presetSchema, agentModelSchema, ...hookSchemas, evolvableSchema], {
      error: `must be {model: NAME}, {preset: NAME}, {evolvable: ./file.js#export}, ${HOOKS}`,
    })
    .optional(),
  scorer: scorerSchema.default('exact'),
  objectives: objectivesSchema.optional(),
  match: section({
    agent: agentModelSchema,
    library: name,
    margin: z.number().gt(0).max(0.5).default(DEFAULT_MARGIN),
  }).optional(),
  oracle: section({
    scorer: oneScorerSchema.optional(),
    tasks: count.max(1000).optional(),
    budget: count.optional(),
    concurrency: concurrencySchema.optional(),
    audits: z.boolean().default(true),
  }).optional(),
  proposer: z
    .union(
      [
        choice(['examples']),
        presetSchema,
        modelSchema.extend({ contextTokens: count.min(500).optional() }),
        ...hookSchemas,
      ],
      {
        error: `must be examples, {model: NAME}, {preset: NAME}, ${HOOKS}`,
      },
    )
    .optional(),
  sandbox: sandboxSchema.optional(),
  mode: choice(['async', 'rounds']).default('async'),
  parallel: choice(['data', 'section', 'pipeline', 'cluster']).default('data'),
  concurrency: concurrencySchema.optional(),
  notify: section({
    http: httpUrl,
    on: z
      .array(choice(['paused', 'failed', 'completed', 'cancelled']))
      .min(1, 'must name a status')
      .default(['paused', 'failed', 'completed']),
  }).optional(),
  budget: budgetSchema
    .default({})
    .transform((budget) => (Object.values(budget).some(Boolean) ? budget : DEFAULT_BUDGET)),
  stop: section({ target: z.number().optional(), patience: count.optional() }).prefault({}),
  confirm: z.boolean().default(true),
  seed: z.int().default(0),
  search: section({
    poolSize: count.max(64).optional(),
    probation: z.boolean().default(true),
    backlog: count.max(256).optional(),
    lag: z.int().min(0).optional(),
    sections: count.optional(),
    solvedAt: share.default(0.999),
    trialTasks: count.optional(),
    maxTurns: count.default(50),
    dispatch: choice(['in-order', 'longest-first']).default('in-order'),
    allowExamples: z.boolean().optional(),
    preflight: z.boolean().optional(),
  }).prefault({}),
  policies: section({
    sampling: policy(['round-robin', 'random', 'difficulty']).default('round-robin'),
    staleness: policy(['guarded', 'full', 'reflective']).default('guarded'),
    conflict: policy(['score', 'newest']).default('score'),
    fusion: policy(['union', 'model', 'none']).optional(),
    acceptance: policy(['sequential', 'fixed']).default('sequential'),
    promotion: policy(['confirmed', 'manual']).default('confirmed'),
  }).prefault({}),
  retry: section({ pauseAfterSeconds: seconds.default(300) }).prefault({}),
};

/** What users write, with defaults filled in. Each method adds its own keys. */
export interface Config extends z.output<z.ZodObject<typeof sharedShape>> {
  method: MethodName;
}

export type DataConfig = Config['data'];
export type ArtifactConfig = z.output<typeof artifactSchema>;
export type Budget = z.output<typeof budgetSchema>;
export type Policies = Config['policies'];
