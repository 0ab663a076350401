import type { LoadedConfig } from '../../../client/config/load-config';
import type { HookSpec } from '../../../core/run/spec';
import { archiveSettingsOf } from '../archive-config';
import { CODE_LENGTH, metricsWanted } from '../features';

/** Refuses a feature that nothing could ever report. */
export function checkFeatures({ config, errorAt }: LoadedConfig, evaluator: HookSpec | undefined): void {
  const [metric] = metricsWanted(archiveSettingsOf(config.tree.archive));
  const isPlain = evaluator?.kind === 'command' && evaluator.io === 'text';
  if (metric === undefined || (evaluator && !isPlain)) return;
  const cause = isPlain ? 'one with "io: text" gives only a score' : 'there is none';
  throw errorAt(
    'tree.archive.features',
    `"${metric}" must be a metric of the evaluator, and ${cause}. Only ${CODE_LENGTH} needs no metrics.`,
  );
}
