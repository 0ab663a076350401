// What an archive tells nodes apart by.
import { own } from '../../core/collections';
import { CODE_LENGTH, type ArchiveSettings } from './config';
import type { Features } from './node';

/** The features that the evaluator must report. */
export function metricsWanted(archive: ArchiveSettings | undefined): string[] {
  return (archive?.features ?? []).map(({ metric }) => metric).filter((metric) => metric !== CODE_LENGTH);
}

export function featuresOf(
  { features }: ArchiveSettings,
  code: string,
  metrics: Record<string, number> = {},
): Features {
  return features.map(({ metric }) =>
    metric === CODE_LENGTH ? code.length : (own(metrics, metric) ?? null),
  );
}

/** By name, without those that the node lacks. */
export function namedFeatures({ features }: ArchiveSettings, values: Features = []): Record<string, number> {
  return Object.fromEntries(
    features.flatMap(({ metric }, index) => {
      const value = values[index] ?? null;
      return value === null ? [] : [[metric, value] as const];
    }),
  );
}

export function namesAt(archive: ArchiveSettings | undefined, places: readonly number[]): string[] {
  return (archive?.features ?? []).filter((_, index) => places.includes(index)).map(({ metric }) => metric);
}
