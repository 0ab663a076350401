// A config with every file that it needs, as the API takes it.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative } from 'node:path';
import { watchingReads } from '../../infra/host/file-access';
import type { Fleet } from '../../infra/fleet/presence';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { checkConfig, type ConfigSource } from '../config/load-config';
import { planRun, type PlanOptions } from '../planning/plan-run';

export interface Upload {
  config: unknown;
  /** The folder, among the files, that the config's paths are relative to. */
  folder: string;
  files: { path: string; base64: string; mode: number }[];
}

/** Plans the run here first, which finds the files and gives errors their line numbers. */
export async function uploadOf(
  given: ConfigSource,
  home: string,
  fleet: Fleet,
  options: PlanOptions,
): Promise<Upload> {
  const [source, read] = [{ ...given, folder: realpathSync(given.folder) }, new Set<string>()];
  const archive = new Archive(new MemoryStore(), 'local');
  await watchingReads(
    (path) => read.add(path),
    () => planRun({ archive, home }, checkConfig(source), { ...options, fleet }),
  );

  const paths = [...read].filter((path) => statSync(path).isFile());
  let root = source.folder;
  while (paths.some((path) => relative(root, path).startsWith('../'))) root = dirname(root);
  // The server has these files elsewhere, so it can find them only by relative paths.
  const relocated = (_: string, value: unknown): unknown =>
    typeof value === 'string' && isAbsolute(value) && read.has(value.replace(/#[\w$]+$|\/$/, ''))
      ? `./${relative(source.folder, value)}`
      : value;
  return {
    config: JSON.parse(JSON.stringify(source.value, relocated)),
    folder: relative(root, source.folder),
    files: paths.map((path) => ({
      path: relative(root, path),
      base64: readFileSync(path).toString('base64'),
      mode: statSync(path).mode & 0o777,
    })),
  };
}
