import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { compact } from 'es-toolkit/array';
import { globMatcher } from '../../core/files/paths';
import { isRecord } from '../../core/json';
import type { ArtifactSpec } from '../../core/run/spec';
import type { LoadedConfig } from '../config/load-config';

/** The words of a hook's config that may name its files. */
function filesOf(hook: unknown): string[] {
  if (Array.isArray(hook)) return hook.flatMap(filesOf);
  if (!isRecord(hook)) return [];
  if ('use' in hook) return filesOf(hook.use);
  return [hook.module, hook.command, hook.files, hook.openevolve, hook.adapter]
    .flat()
    .filter((word) => typeof word === 'string')
    .map((word) => word.replace(/#[\w$]+$/, ''));
}

function judgesOf({ config, file }: LoadedConfig): [what: string, files: (string | undefined)[]][] {
  const { scorer, oracle, policies, data, evaluator, objectives } = config;
  const mustPass = typeof objectives?.mustPass === 'string' ? objectives.mustPass : undefined;
  return [
    ['the scorer', filesOf(scorer)],
    ["the oracle's scorer", filesOf(oracle?.scorer)],
    ['the evaluator', filesOf(evaluator)],
    ['a policy', Object.values(policies).flatMap(filesOf)],
    ['the data', [data.path, data.train, data.validation, data.test, mustPass, ...filesOf(data.benchmark)]],
    ['the config', [file]],
  ];
}

/** The paths that belong to the run, and not to its agent. */
export function filesOfOthers(loaded: LoadedConfig): string[] {
  const given = [...judgesOf(loaded).flatMap(([, files]) => files), ...filesOf(loaded.config.proposer)];
  return compact(given).map((name) => resolve(loaded.folder, name));
}

/** Whatever judges a change is L0, so none of it may lie where a proposal can reach it. */
export function requireLayerZero(loaded: LoadedConfig, artifacts: Record<string, ArtifactSpec>): void {
  const { scorer, oracle, evaluator } = loaded.config;
  const files = judgesOf(loaded).flatMap(([what, given]) =>
    compact(given)
      .filter((name) => existsSync(resolve(loaded.folder, name)))
      .map((name) => ({ what, name, path: realpathSync(resolve(loaded.folder, name)) })),
  );
  const programs = [scorer, oracle?.scorer, evaluator].flat().flatMap((hook) => filesOf(hook).slice(0, 2));
  for (const [id, { path, frozen, exclude = [], frozenFiles = [] }] of Object.entries(artifacts)) {
    for (const file of path === undefined ? [] : files) {
      const inside = relative(realpathSync(path ?? ''), file.path);
      // The data holds the answers, so freezing it is not enough.
      const isData = file.what === 'the data';
      const isSafe =
        /^\.\.(\/|$)/.test(inside) ||
        (frozen && !isData) ||
        (inside !== '' && globMatcher([...exclude, ...(isData ? [] : frozenFiles)])(inside));
      // A command that is pointed at the artifact, as a linter would be, only reads it.
      const isSubject = inside === '' && /scorer|evaluator/.test(file.what) && !programs.includes(file.name);
      if (!isSafe && !isSubject) {
        throw loaded.errorAt(
          `artifacts.${id}.path`,
          `${file.name} is part of ${file.what}, which no proposal may change. Move it out of the artifact, or add it to "exclude".`,
        );
      }
    }
  }
}

/** The artifact that shows a file to the agent and the proposer, if any does. */
export function artifactHolding(artifacts: Record<string, ArtifactSpec>, file: string): string | undefined {
  return Object.entries(artifacts).find(([, { path, exclude = [] }]) => {
    const inside = path === undefined ? '..' : relative(realpathSync(path), file);
    return !/^\.\.(\/|$)/.test(inside) && (inside === '' || !globMatcher(exclude)(inside));
  })?.[0];
}
