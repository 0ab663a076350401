import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isRecord } from '../../core/json';
import type { Fleet } from '../../infra/fleet/presence';
import { watchingReads } from '../../infra/host/file-access';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { atField, checkConfig, type ConfigSource } from '../config/load-config';
import { workersHave } from '../planning/plan-module';
import { nameFrom, planRun, type PlanOptions } from '../planning/plan-run';
import type { Upload } from '../tenancy/uploads';
import { withTasks } from '../trials/benchmark-data';

/** Plans the run here first, which finds the files and gives errors their line numbers. */
export async function uploadOf(
  given: ConfigSource,
  home: string,
  fleet: Fleet,
  options: PlanOptions,
): Promise<Upload> {
  const source = await withRowsFetched(given, home);
  const read = new Set<string>();
  const archive = new Archive(new MemoryStore(), 'local');
  await watchingReads(
    (path) => read.add(path),
    () => planRun({ archive, home }, checkConfig(source), { ...options, fleet }),
  );

  const paths = [...read].filter((path) => statSync(path).isFile());
  // From above the config's folder, whose name may name the run or an artifact.
  let root = dirname(source.folder);
  while (paths.some((path) => relative(root, path).startsWith('../'))) root = dirname(root);
  // The server has the uploads elsewhere, so it finds them by relative paths, and its workers' modules by absolute ones.
  const relocated = (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    if (key === 'module' && workersHave(fleet, resolve(source.folder, value)))
      return resolve(source.folder, value);
    const isUploaded = isAbsolute(value) && read.has(value.replace(/#[\w$]+$|\/$/, ''));
    return isUploaded ? `./${relative(source.folder, value)}` : value;
  };
  return {
    config: JSON.parse(JSON.stringify(source.value, relocated)) as Upload['config'],
    folder: relative(root, source.folder),
    files: paths.map((path) => ({
      path: relative(root, path),
      base64: readFileSync(path).toString('base64'),
      mode: statSync(path).mode & 0o777,
    })),
  };
}

/** The server runs no uploaded code. It fetches no data set, since it has neither the user's token nor, perhaps, a way out. */
async function withRowsFetched(source: ConfigSource, home: string): Promise<ConfigSource> {
  const loaded = checkConfig(source);
  const { huggingface, benchmark } = loaded.config.data;
  const { value } = source;
  if (!isRecord(value)) return source;
  const withData = (data: object) => ({ ...value, data: { ...(value.data as object), ...data } });
  if (benchmark) {
    const listed = await atField(loaded, 'data.benchmark', () => withTasks(source.folder, benchmark));
    return { ...source, value: withData({ benchmark: listed }) };
  }
  if (huggingface === undefined) return source;
  const { fetchHuggingFace } = await import('../../infra/data/hugging-face.js');
  const { rows } = await fetchHuggingFace(huggingface, join(home, 'cache', 'huggingface'));
  const fetched = withData({ huggingface: undefined, rows: rows.map(({ cells }) => cells) });
  return { ...source, value: { name: nameFrom(huggingface.dataset), ...fetched } };
}
