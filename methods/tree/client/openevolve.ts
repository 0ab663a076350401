import { basename, dirname, relative, resolve } from 'node:path';
import { atField } from '../../../client/config/load-config';
import type { RolePlanning } from '../../../client/planning/plan-command';
import { exclusionsFor } from '../../../client/planning/plan-folder';
import type { Config } from '../../../core/config/schema';
import { globMatcher } from '../../../core/files/paths';
import type { CommandSpec } from '../../../core/run/spec';
import { readBytes } from '../../../infra/data/text-file';
import { movedUnder, storeFiles } from '../../../infra/sandbox/file-tree';
import { readTree } from '../../../infra/sandbox/host-files';
import { SUPPORT_FOLDER } from '../../../infra/sandbox/sandbox';
import { hashBytes } from '../../../infra/store/hashing';
import { archiveSettingsOf } from '../config';
import { metricsWanted } from '../features';

const DEFAULT_STAGE_SECONDS = 300;
const DEFAULT_THRESHOLDS = [0.5, 0.75];
/** By its path: as a module it would import whatever a program has left in the workspace. */
const BRIDGE = '../python/ratchet_hooks/openevolve_bridge.py';
const LIMITS = { megabytes: 64, files: 10_000 };

/** An OpenEvolve evaluator as a command hook. Its whole folder goes with it, as it may read its neighbours. */
export async function planOpenEvolve(
  { loaded, uploads, artifacts }: RolePlanning,
  evaluator: Extract<Config['evaluator'], { openevolve: string }>,
  program: string,
): Promise<{ hook: CommandSpec; stageSeconds: number; identity: unknown }> {
  const { openevolve, cascade, thresholds, ignore, timeoutSeconds } = evaluator;
  if (thresholds && !cascade)
    throw loaded.errorAt('evaluator.thresholds', 'has no effect with "cascade: false"');
  const path = resolve(loaded.folder, openevolve);
  const folder = dirname(path);
  const isExcluded = globMatcher(exclusionsFor(folder, ['openevolve_output', '*-outputs']));
  const data = loaded.config.data.path && relative(folder, resolve(loaded.folder, loaded.config.data.path));
  const files = await atField(loaded, 'evaluator.openevolve', async () => {
    await readBytes(path, LIMITS.megabytes * 1024 * 1024);
    return readTree(folder, { ...LIMITS, skip: (inside) => isExcluded(inside) || inside === data });
  });
  const stageSeconds = timeoutSeconds ?? loaded.config.sandbox?.timeoutSeconds ?? DEFAULT_STAGE_SECONDS;
  const minimize = loaded.config.direction === 'minimize';
  const features = metricsWanted(archiveSettingsOf(loaded.config.tree.archive));
  const options = {
    cascade,
    minimize,
    // The usual thresholds mean nothing where lower is better.
    thresholds: [...(thresholds ?? []), ...(minimize ? [] : DEFAULT_THRESHOLDS.slice(thresholds?.length))],
    ignore,
    seconds: stageSeconds,
    // The command is part of a stored run's identity, so it names features only if there are some.
    ...(features.length > 0 && { features }),
  };
  const script = `${SUPPORT_FOLDER}/evaluator/${basename(path)}`;
  const command = ['python3', BRIDGE, script, program, JSON.stringify(options)];
  // Only its code, or a log or an export beside it would make a run that is continued look like another.
  const programs = Object.values(artifacts).map(
    (artifact) => artifact.path && relative(folder, artifact.path),
  );
  const sources = [...files].filter(([inside]) => /^[^/]+\.py$/.test(inside) && !programs.includes(inside));
  return {
    hook: {
      kind: 'command',
      io: 'json',
      label: openevolve,
      command,
      files: await storeFiles(uploads, movedUnder('evaluator', files)),
      timeoutSeconds: 3 * stageSeconds + 30,
    },
    stageSeconds,
    identity: [command, sources.map(([inside, { content }]) => [inside, hashBytes(content)]).sort()],
  };
}
