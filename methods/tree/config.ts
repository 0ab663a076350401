import { z } from 'zod';
import { choice, count, seconds, section, share, text } from '../../core/config/building-blocks';
import { hookSchemas, modelSchema } from '../../core/config/hooks';
import { dataKeysBut, meaningless } from '../../core/config/method-keys';
import { argv } from '../../core/config/sandbox';
import type { ConfigRules } from '../../core/method/method';
import { archiveSchema } from './archive-config';
import type { Direction } from './node';

const DEFAULT_NODES = 20;

const evaluatorSchema = z.union(
  [
    section({
      openevolve: text,
      cascade: z.boolean().default(true),
      thresholds: z.array(z.number()).min(1).max(2).optional(),
      ignore: z.array(text).default([]),
      timeoutSeconds: seconds.optional(),
    }),
    ...hookSchemas,
  ],
  { error: 'must be {openevolve: FILE}, {http: URL}, {command: [...]} or {module: ./file.js#export}' },
);

const treeSchema = section({
  drafts: z.int().min(0).default(5),
  debugChance: share.default(0.5),
  debugDepth: z.int().min(0).default(3),
  nodes: count.optional(),
  run: argv.optional(),
  metric: text.optional(),
  folds: count.min(2).optional(),
  preview: z.boolean().default(true),
  reviewer: z.union([z.literal(false), modelSchema], { error: 'must be {model: NAME} or false' }).optional(),
  report: z.boolean().optional(),
  archive: archiveSchema.optional(),
}).prefault({});

const shape = {
  evaluator: evaluatorSchema.optional(),
  direction: choice(['maximize', 'minimize']).default('maximize'),
  tree: treeSchema,
};

declare module '../../core/config/schema' {
  interface Config {
    evaluator?: z.output<typeof evaluatorSchema>;
    direction: Direction;
    tree: z.output<typeof treeSchema>;
  }
}

export const treeConfig = {
  shape,
  reads: ['artifacts', 'proposer', 'goal', 'stop'],
  extension: 'py',
  hasOwnData: true,
  needs: () => ['goal', 'artifacts'],
  refusals: (config, fields) => [
    [[...dataKeysBut(fields, 'path'), 'proposer.contextTokens'], true, meaningless(config)],
    [['confirm'], config.confirm, meaningless(config)],
    [['tree.preview'], config.data.path === undefined, 'needs data.path'],
    [['tree.archive.migrateEvery'], config.tree.archive?.islands === 1, 'has no effect with one island'],
    [
      Object.keys(config.artifacts).map((id) => `artifacts.${id}.frozenSections`),
      true,
      `${meaningless(config)}, which has EVOLVE-BLOCK marks`,
    ],
  ],
  // A node is far dearer than a rollout, so a tree that is given no limit at all doesn't get the usual budget.
  withDefaults: (config, fields) =>
    fields.includes('budget') || fields.includes('stop')
      ? config
      : { ...config, tree: { nodes: DEFAULT_NODES, ...config.tree } },
} satisfies ConfigRules;
