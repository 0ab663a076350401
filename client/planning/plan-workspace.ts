import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors';
import { folderIn, type Folder } from '../../core/files/folder';
import { isWorkspace, MANIFEST_FILES, readWorkspace } from '../../core/files/workspace';
import type { Manifest } from '../../core/files/workspace-manifest';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { exclusionsFor, readFolder, requireFolder } from './plan-folder';

/** A-Evolve's logs hold scored answers, which neither the agent nor the proposer may see. */
export const WORKSPACE_LOGS = '/evolution';

type CheckedWorkspace = Manifest & { warnings: string[] };

/** Undefined if the folder is no workspace. One that breaks the contract is refused with all its errors. */
export async function findWorkspace(path: string, exclude?: string[]): Promise<CheckedWorkspace | undefined> {
  if (!MANIFEST_FILES.some((name) => existsSync(join(path, name)))) return undefined;
  const folder = await withoutLogs(path, exclude);
  return isWorkspace(folder) ? checked(path, folder) : undefined;
}

export async function requireWorkspace(path: string, exclude?: string[]): Promise<CheckedWorkspace> {
  requireFolder(path);
  return checked(path, await withoutLogs(path, exclude));
}

async function withoutLogs(path: string, exclude: string[] = []): Promise<Folder> {
  const scratch = new Archive(new MemoryStore(), 'scratch');
  return folderIn(await readFolder(scratch, path, exclusionsFor(path, [WORKSPACE_LOGS, ...exclude])));
}

function checked(path: string, folder: Folder): CheckedWorkspace {
  const { errors, warnings, ...manifest } = readWorkspace(folder);
  if (errors.length > 0) throw new InputError([`${path} is not a valid workspace:`, ...errors].join('\n  '));
  return { ...manifest, warnings: warnings.map((warning) => `${path}/${warning}`) };
}
