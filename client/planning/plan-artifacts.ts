import type { Head } from '../../core/artifacts/artifact';
import { InputError } from '../../core/errors';
import { basename, relative, resolve } from 'node:path';
import { sectionsMarkedBy } from '../../core/artifacts/frozen-sections';
import { mapValuesAsync, own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import { PRESETS } from '../../core/config/presets';
import type { ArtifactConfig } from '../../core/config/schema';
import { folderIn } from '../../core/files/folder';
import { safePath } from '../../core/files/paths';
import { isSkill } from '../../core/files/skill';
import { layerOf } from '../../core/governance/layers';
import type { ArtifactSpec } from '../../core/run/spec';
import { readTextFile } from '../../infra/data/text-file';
import type { Archive } from '../../infra/store/archive';
import { methodOf } from '../../methods/registry';
import { atField, type LoadedConfig } from '../config/load-config';
import { readFolderSource, type Source } from './plan-folder';

export const MOST_ARTIFACT_BYTES = 2 * 1024 * 1024;
const MOST_ARTIFACTS = 50;
/** Without a limit of its own, an artifact may grow to this, or to twice its first size. */
const DEFAULT_MAX_CHARS = { text: 32_000, folder: 200_000 };

export async function planArtifacts(
  loaded: LoadedConfig,
  uploads: Archive,
  warnings: string[],
): Promise<Record<string, ArtifactSpec>> {
  const { artifacts } = loaded.config;
  const { extension = 'txt', needsProof } = methodOf(loaded.config).config ?? {};
  const ids = Object.keys(artifacts);
  if (ids.length === 0 || ids.length > MOST_ARTIFACTS) {
    throw loaded.errorAt('artifacts', `must declare between 1 and ${MOST_ARTIFACTS} artifacts`);
  }
  const pathOf = (id: string): string | undefined =>
    artifacts[id]?.path === undefined ? undefined : resolve(loaded.folder, artifacts[id].path);
  const fileNameOf = (id: string): string =>
    basename(pathOf(id) ?? (artifacts[id]?.strategy === 'file-tree' ? id : `${id}.${extension}`));

  return mapValuesAsync(artifacts, async (artifact, id) => {
    checkArtifact(loaded, id, artifact);
    const { initial = '', maxChars, ...declared } = artifact;
    const path = pathOf(id);
    const isFolder = artifact.strategy === 'file-tree';
    const { content, ...files } = await atField(loaded, `artifacts.${id}.path`, (): Promise<Source> =>
      isFolder
        ? readFolderSource(artifact, path, uploads, warnings)
        : readTextSource(path, initial, warnings),
    );
    const unmarked = artifact.frozenSections?.find(
      (marker) => sectionsMarkedBy(content, marker).length === 0,
    );
    if (unmarked !== undefined)
      throw loaded.errorAt(`artifacts.${id}.frozenSections`, `no line of the text has "${unmarked}"`);
    const nameIsShared = ids.some((other) => other !== id && fileNameOf(other) === fileNameOf(id));
    const fileName = nameIsShared ? `${id}/${fileNameOf(id)}` : fileNameOf(id);
    return {
      ...declared,
      ...files,
      needsProof,
      path,
      fileName,
      mount: mountOf(loaded, id, artifact, fileName, isFolder && isSkill(folderIn(content))),
      maxChars: maxChars ?? Math.max(DEFAULT_MAX_CHARS[isFolder ? 'folder' : 'text'], 2 * content.length),
      source: await uploads.putBlob(content),
    };
  });
}

async function readTextSource(
  path: string | undefined,
  initial: string,
  warnings: string[],
): Promise<Source> {
  if (path === undefined) return { content: initial };
  const { text, warning } = await readTextFile(path, MOST_ARTIFACT_BYTES);
  if (warning !== undefined) warnings.push(warning);
  return { content: text };
}

/** By default the workspace mirrors the config's folder, so that a command names files as it would there. */
function mountOf(
  { config: { agent }, folder, errorAt }: LoadedConfig,
  id: string,
  { mount, path, strategy }: ArtifactConfig,
  fileName: string,
  holdsSkill: boolean,
): string {
  if (mount === undefined && holdsSkill && agent && 'preset' in agent)
    return `${PRESETS[agent.preset].skills}/${basename(fileName)}`;
  const given = mount ?? (path === undefined ? fileName : relative(folder, resolve(folder, path)));
  if (strategy === 'file-tree' && /^\.?$|^\.\/$/.test(given)) return '';
  const safe = safePath(given) ?? (mount === undefined ? fileName : undefined);
  if (safe === undefined) throw errorAt(`artifacts.${id}.mount`, 'must be a path inside the workspace');
  return safe;
}

function checkArtifact(loaded: LoadedConfig, id: string, artifact: ArtifactConfig): void {
  const { artifacts, proposer } = loaded.config;
  const refuse = (field: string, message: string): never => {
    throw loaded.errorAt(`artifacts.${id}.${field}`, message);
  };
  if (artifact.path !== undefined && artifact.initial !== undefined)
    refuse('path', 'give either initial or path, not both');
  if (artifact.tool !== undefined && artifact.strategy === 'file-tree')
    refuse('tool', "a folder can't be a tool's description");
  if (
    artifact.tool !== undefined &&
    Object.entries(artifacts).some(([other, { tool }]) => other !== id && tool === artifact.tool)
  )
    refuse('tool', 'another artifact describes the same tool');
  if (artifact.keys && artifact.strategy !== 'keyed-rules') refuse('keys', 'only keyed-rules has keys');
  if (artifact.strategy === 'file-tree' && artifact.initial)
    refuse('initial', 'a file-tree starts from a path, or empty');
  for (const key of ['exclude', 'frozenFiles', 'tests'] as const) {
    if (artifact[key] && artifact.strategy !== 'file-tree') refuse(key, 'is only for "strategy: file-tree"');
  }
  if (artifact.frozenSections && artifact.strategy === 'file-tree')
    refuse('frozenSections', 'is for a text. A folder has frozenFiles');
  const takesExamples = ['single-slot', 'append-rules'].includes(artifact.strategy);
  if (proposer === 'examples' && !artifact.frozen && !takesExamples)
    refuse('strategy', 'the "examples" proposer needs append-rules or single-slot');
  if (artifact.approval && layerOf(artifact) !== 'L1')
    refuse('approval', 'is for L1 artifacts: those with a blastRadius above 0.3 that are not frozen');
  for (const other of artifact.dependsOn) {
    if (other === id) refuse('dependsOn', "an artifact can't depend on itself");
    if (!own(artifacts, other))
      refuse('dependsOn', `there is no artifact "${other}".${suggestion(other, Object.keys(artifacts))}`);
  }
}

/** For a method that has no pools and no oracle. */
export function theOneArtifact(
  { loaded, artifacts }: { loaded: LoadedConfig; artifacts: Record<string, ArtifactSpec> },
  what: string,
): [string, ArtifactSpec] {
  const [only, other] = Object.entries(artifacts);
  const method = `"method: ${loaded.config.method}"`;
  if (only === undefined || other) throw loaded.errorAt('artifacts', `${method} has one artifact, ${what}`);
  const [id, artifact] = only;
  if (artifact.strategy !== 'single-slot')
    throw loaded.errorAt(`artifacts.${id}.strategy`, `must be single-slot with ${method}`);
  if (layerOf(artifact) !== 'L2')
    throw loaded.errorAt(
      `artifacts.${id}`,
      `${method} has no oracle, so it must be L2: not frozen, with a blastRadius of at most 0.3`,
    );
  return only;
}

/** The head with other texts in place of some artifacts'. */
export async function withTexts(
  { artifacts, uploads }: { artifacts: Record<string, ArtifactSpec>; uploads: Archive },
  head: Head,
  given: string | Record<string, string>,
): Promise<Head> {
  const ids = Object.keys(artifacts);
  if (typeof given === 'string' && ids.length > 1)
    throw new InputError(
      `say which artifact the text is for, as in ${ids[0] ?? ''}=FILE. There are: ${ids.join(', ')}.`,
    );
  const texts = typeof given === 'string' ? Object.fromEntries(ids.map((id) => [id, given])) : given;
  const revisions = await mapValuesAsync(texts, async (text, id) => {
    const revision = own(head, id);
    if (revision === undefined) throw new InputError(`there is no artifact "${id}".${suggestion(id, ids)}`);
    if (artifacts[id]?.strategy === 'file-tree')
      throw new InputError(
        `${id} is a folder, so no one file can take its place. Compare "file" with a version.`,
      );
    return { ...revision, blob: await uploads.putBlob(text) };
  });
  return { ...head, ...revisions };
}
