import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../../core/errors';
import { folderIn, MOST_FILES } from '../../core/files/folder';
import { globMatcher } from '../../core/files/paths';
import { isSkill, readSkill, SKILL_FILES, unknownFields } from '../../core/files/skill';
import { packFolder, readTree } from '../../infra/sandbox/host-files';
import type { Archive } from '../../infra/store/archive';

const MOST_MEGABYTES = 64;
const INSTALLED = ['node_modules', '.venv', 'venv', '.mypy_cache', '.ruff_cache'];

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

/** A folder as the content of a `file-tree` artifact. */
export async function readFolder(
  archive: Archive,
  path: string,
  exclude: readonly string[],
  onLink?: (path: string) => void,
): Promise<string> {
  return packFolder(
    archive,
    await readTree(path, {
      megabytes: MOST_MEGABYTES,
      files: MOST_FILES,
      skip: globMatcher(exclude),
      onLink,
    }),
  );
}

/** Refuses an Agent Skills folder that is not valid, and returns what is only unusual in one. */
export function checkSkill(path: string, content: string): string[] {
  const folder = folderIn(content);
  if (!isSkill(folder)) return [];
  const skill = readSkill(folder);
  if (typeof skill === 'string') throw new InputError(`${path}: ${skill}`);
  return [
    ...(skill.name === basename(path)
      ? []
      : [`${path}: a skill's folder should have its name, "${skill.name}".`]),
    ...unknownFields(skill.fields).map(
      (field) => `${path}: "${field}" is not a field of SKILL.md. It is kept as it is.`,
    ),
  ];
}
