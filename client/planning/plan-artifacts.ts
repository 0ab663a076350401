import { basename, resolve } from 'node:path';
import { mapValuesAsync, own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import type { ArtifactConfig } from '../../core/config/schema';
import type { ArtifactSpec } from '../../core/run/spec';
import { readTextFile } from '../../infra/data/text-file';
import type { Archive } from '../../infra/store/archive';
import { atField, type LoadedConfig } from '../config/load-config';

export const MOST_ARTIFACT_BYTES = 2 * 1024 * 1024;
const MOST_ARTIFACTS = 50;
/** Without a limit of its own, an artifact may grow to this, or to twice its first size. */
const DEFAULT_MAX_CHARS = 32_000;

export async function planArtifacts(
  loaded: LoadedConfig,
  uploads: Archive,
  warnings: string[],
): Promise<Record<string, ArtifactSpec>> {
  const { artifacts } = loaded.config;
  const ids = Object.keys(artifacts);
  if (ids.length === 0 || ids.length > MOST_ARTIFACTS) {
    throw loaded.errorAt('artifacts', `must declare between 1 and ${MOST_ARTIFACTS} artifacts`);
  }
  const fileNameOf = (id: string): string => basename(artifacts[id]?.path ?? `${id}.txt`);

  return mapValuesAsync(artifacts, async (artifact, id) => {
    checkArtifact(loaded, id, artifact);
    const { initial = '', maxChars, ...declared } = artifact;
    const path = artifact.path === undefined ? undefined : resolve(loaded.folder, artifact.path);
    const { text, warning } =
      path === undefined
        ? { text: initial, warning: undefined }
        : await atField(loaded, `artifacts.${id}.path`, () => readTextFile(path, MOST_ARTIFACT_BYTES));
    if (warning !== undefined) warnings.push(warning);
    const nameIsShared = ids.some((other) => other !== id && fileNameOf(other) === fileNameOf(id));
    return {
      ...declared,
      path,
      fileName: nameIsShared ? `${id}/${fileNameOf(id)}` : fileNameOf(id),
      maxChars: maxChars ?? Math.max(DEFAULT_MAX_CHARS, 2 * text.length),
      source: await uploads.putBlob(text),
    };
  });
}

function checkArtifact(loaded: LoadedConfig, id: string, artifact: ArtifactConfig): void {
  const { artifacts, proposer } = loaded.config;
  const refuse = (field: string, message: string): never => {
    throw loaded.errorAt(`artifacts.${id}.${field}`, message);
  };
  if (artifact.path !== undefined && artifact.initial !== undefined)
    refuse('path', 'give either initial or path, not both');
  if (artifact.keys && artifact.strategy !== 'keyed-rules') refuse('keys', 'only keyed-rules has keys');
  if (
    proposer === 'examples' &&
    !artifact.frozen &&
    !['single-slot', 'append-rules'].includes(artifact.strategy)
  ) {
    refuse('strategy', 'the "examples" proposer needs append-rules or single-slot');
  }
  for (const other of artifact.dependsOn) {
    if (other === id) refuse('dependsOn', "an artifact can't depend on itself");
    if (!own(artifacts, other))
      refuse('dependsOn', `there is no artifact "${other}".${suggestion(other, Object.keys(artifacts))}`);
  }
}
