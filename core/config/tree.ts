import { z } from 'zod';
import { count, seconds, section, share, text } from './building-blocks';
import { hookSchemas, modelSchema } from './hooks';
import { argv } from './sandbox';

export const evaluatorSchema = z.union(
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

export const treeSchema = section({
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
}).prefault({});
