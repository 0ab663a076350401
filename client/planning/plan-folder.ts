import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ArtifactConfig } from '../../core/config/schema';
import { InputError } from '../../core/errors';
import { folderIn, MOST_FILES, type Folder } from '../../core/files/folder';
import { globMatcher } from '../../core/files/paths';
import { isSkill, readSkill, SKILL_FILES, unknownFields } from '../../core/files/skill';
import { PROJECT_FILES, TEST_FILES } from '../../core/files/test-files';
import { isWorkspace, MANIFEST_FILES, readWorkspace } from '../../core/files/workspace';
import type { Manifest } from '../../core/files/workspace-manifest';
import type { ArtifactSpec } from '../../core/run/spec';
import { packFolder, readTree } from '../../infra/sandbox/host-files';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';

const MOST_MEGABYTES = 64;
const INSTALLED = ['node_modules', '.venv', 'venv', '.mypy_cache', '.ruff_cache'];
/** A-Evolve's logs hold scored answers, which neither the agent nor the proposer may see. */
const WORKSPACE_LOGS = '/evolution';

export type Source = Pick<ArtifactSpec, 'exclude' | 'frozenFiles' | 'layers'> & { content: string };

export async function readFolderSource(
  artifact: ArtifactConfig,
  path: string | undefined,
  uploads: Archive,
  warnings: string[],
): Promise<Source> {
  const frozenFiles = [
    ...(artifact.tests ? [...TEST_FILES, ...PROJECT_FILES] : []),
    ...(artifact.frozenFiles ?? []),
  ];
  if (path === undefined) return { content: '{}', exclude: artifact.exclude, frozenFiles };
  requireFolder(path);
  const workspace = await findWorkspace(path, artifact.exclude);
  const exclude = [...exclusionsFor(path, artifact.exclude), ...(workspace ? [WORKSPACE_LOGS] : [])];
  const content = await readFolder(path, exclude, uploads, (link) =>
    warnings.push(`${link} is a link, and was left out.`),
  );
  warnings.push(...checkSkill(path, content), ...(workspace?.warnings ?? []));

  const paths = Object.keys(folderIn(content));
  const idle = artifact.frozenFiles?.find((pattern) => !paths.some(globMatcher([pattern])));
  if (idle !== undefined) warnings.push(`${path}: frozenFiles has "${idle}", which matches no file yet.`);
  return { content, exclude, frozenFiles, layers: workspace?.layers };
}

/** A skill's `evals/` holds expected answers, which neither the agent nor the proposer may see. */
export function exclusionsFor(path: string, given: readonly string[] = []): string[] {
  const holdsSkill = SKILL_FILES.some((name) => statSync(`${path}/${name}`, { throwIfNoEntry: false }));
  return [...INSTALLED, ...(holdsSkill ? ['/evals'] : []), ...given];
}

export function requireFolder(path: string): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory())
    throw new InputError(
      found ? `${path} is a file, and file-tree needs a folder` : `${path} does not exist`,
    );
}

/** A folder as the content of a `file-tree` artifact. Without `archive`, its binary files are kept nowhere. */
export async function readFolder(
  path: string,
  exclude: readonly string[],
  archive = new Archive(new MemoryStore(), 'scratch'),
  onLink?: (path: string) => void,
): Promise<string> {
  const limits = { megabytes: MOST_MEGABYTES, files: MOST_FILES };
  return packFolder(archive, await readTree(path, { ...limits, skip: globMatcher(exclude), onLink }));
}

/** Refuses an Agent Skills folder that is not valid, and returns what is only unusual in one. */
function checkSkill(path: string, content: string): string[] {
  const folder = folderIn(content);
  if (!isSkill(folder)) return [];
  const skill = readSkill(folder);
  if (typeof skill === 'string') throw new InputError(`${path}: ${skill}`);
  const oddities = unknownFields(skill.fields).map(
    (field) => `"${field}" is not a field of SKILL.md. It is kept as it is.`,
  );
  if (skill.name !== basename(path))
    oddities.unshift(`a skill's folder should have its name, "${skill.name}".`);
  return oddities.map((oddity) => `${path}: ${oddity}`);
}

type CheckedWorkspace = Manifest & { warnings: string[] };

/** Undefined if the folder is no workspace. One that breaks the contract is refused with all its errors. */
async function findWorkspace(path: string, exclude?: string[]): Promise<CheckedWorkspace | undefined> {
  if (!MANIFEST_FILES.some((name) => existsSync(join(path, name)))) return undefined;
  const folder = await withoutLogs(path, exclude);
  return isWorkspace(folder) ? checked(path, folder) : undefined;
}

export async function requireWorkspace(path: string, exclude?: string[]): Promise<CheckedWorkspace> {
  requireFolder(path);
  return checked(path, await withoutLogs(path, exclude));
}

async function withoutLogs(path: string, exclude: string[] = []): Promise<Folder> {
  return folderIn(await readFolder(path, exclusionsFor(path, [WORKSPACE_LOGS, ...exclude])));
}

function checked(path: string, folder: Folder): CheckedWorkspace {
  const { errors, warnings, ...manifest } = readWorkspace(folder);
  if (errors.length > 0) throw new InputError([`${path} is not a valid workspace:`, ...errors].join('\n  '));
  return { ...manifest, warnings: warnings.map((warning) => `${path}/${warning}`) };
}
