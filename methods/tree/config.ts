import { z } from 'zod';
import { choice, count, seconds, section, share, text } from '../../core/config/building-blocks';
import { hookSchemas, modelSchema } from '../../core/config/hooks';
import { dataKeysBut, meaningless } from '../../core/config/method-keys';
import { argv } from '../../core/config/sandbox';
import type { ConfigRules } from '../../core/method/method';
import type { Direction } from './node';

const DEFAULT_NODES = 20;

/** The one feature that needs no evaluator: the program's characters. */
export const CODE_LENGTH = 'codeLength';

/** An elite is about 100 bytes, so a full archive stays far below the 2 MB that Temporal allows a payload. */
const MOST_CELLS = 1024;

const rangeSchema = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, 'must be [LOW, HIGH], with LOW below HIGH');

const featureSchema = z.union([text, section({ metric: text, range: rangeSchema })], {
  error: 'must be the name of a metric, or {metric: NAME, range: [LOW, HIGH]}',
});

export const archiveSchema = section({
  features: z.array(featureSchema).min(1, 'must name at least one').default([CODE_LENGTH]),
  bins: count.min(2, 'must be at least 2').default(8),
  islands: count.default(2),
  migrateEvery: count.default(50),
  inspirations: z.int().min(0).max(8).default(2),
}).superRefine(({ features, bins, islands }, context) => {
  const names = features.map((feature) => (typeof feature === 'string' ? feature : feature.metric));
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined)
    context.addIssue({ code: 'custom', path: ['features'], message: `names "${repeated}" twice` });
  const cells = islands * bins ** features.length;
  if (cells > MOST_CELLS)
    context.addIssue({
      code: 'custom',
      message: `has ${cells} cells (islands × bins ^ features), and the most is ${MOST_CELLS}. Lower one of the three.`,
    });
});

type ArchiveConfig = z.output<typeof archiveSchema>;

export interface ArchiveSettings extends Omit<ArchiveConfig, 'features'> {
  features: { metric: string; range?: [low: number, high: number] }[];
}

export function archiveSettingsOf(config: ArchiveConfig | undefined): ArchiveSettings | undefined {
  if (config === undefined) return undefined;
  const features = config.features.map((each) => (typeof each === 'string' ? { metric: each } : each));
  return { ...config, features };
}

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

export type TreeConfig = z.output<typeof treeSchema>;

const shape = {
  evaluator: evaluatorSchema.optional(),
  direction: choice(['maximize', 'minimize']).default('maximize'),
  tree: treeSchema,
};

declare module '../../core/config/schema' {
  interface Config {
    evaluator?: z.output<typeof evaluatorSchema>;
    direction: Direction;
    tree: TreeConfig;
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
