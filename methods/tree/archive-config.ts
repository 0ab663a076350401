import { z } from 'zod';
import { count, section, text } from '../../core/config/building-blocks';
import { CODE_LENGTH, type ArchiveSettings } from './features';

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

export function archiveSettingsOf(
  config: z.output<typeof archiveSchema> | undefined,
): ArchiveSettings | undefined {
  if (config === undefined) return undefined;
  const features = config.features.map((each) => (typeof each === 'string' ? { metric: each } : each));
  return { ...config, features };
}
