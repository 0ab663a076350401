// What decides whether a config is still the one that a run began with.
import { mapValues } from '../../core/collections';
import type { Roles, RunSpec } from '../../core/run/spec';
import { hashValue } from '../../infra/store/hashing';
import { configSchema } from '../../methods/registry';
import type { LoadedConfig } from '../config/load-config';

/** By the config as written and by content, so that moving the project's folder changes nothing. */
export function fingerprintOf({ config }: LoadedConfig, roles: Roles, data: string): RunSpec['fingerprint'] {
  const { input, expected, meta, split, files, scorerFiles, cluster } = config.data;
  // Optional keys are always present, so that adding one counts as a change.
  const settings: Record<string, unknown> = {
    ...mapValues(configSchema.shape, () => null),
    ...config,
    // Stored fingerprints have false where nothing was written.
    search: { ...config.search, allowExamples: config.search.allowExamples ?? false },
    'search.allowExamples': config.search.allowExamples,
    data: { input, expected, meta, split, files, scorerFiles, cluster },
  };
  for (const role of ['agent', 'scorer', 'proposer', 'policies'] as const)
    settings[role] = contentOf(roles[role]);
  settings.oracle = [{ ...config.oracle, scorer: undefined }, contentOf(roles.oracle)];
  return {
    ...mapValues(settings, (value) => hashValue(value ?? null)),
    "the data's rows": data,
  };
}

export function contentOf(role: unknown): unknown {
  return JSON.parse(
    JSON.stringify(role ?? null, (key, value: unknown) => (key === 'path' ? undefined : value)),
  );
}
