import { existsSync, lstatSync } from 'node:fs';
import { chmod, cp, mkdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { mapValues, own } from '../../core/collections';
import { codeOf, InputError, messageOf, required } from '../../core/errors';
import { folderIn } from '../../core/files/folder';
import { foldersAbove } from '../../core/files/paths';
import type { Hash } from '../../core/names';
import type { ArtifactSpec, RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import { readTextFile } from '../../infra/data/text-file';
import { Ledger } from '../../infra/ledger/ledger';
import { movedUnder, type FileEntry, type FileTree } from '../../infra/sandbox/file-tree';
import { hashBytes } from '../../infra/store/hashing';
import { CLIENT_PARTS } from '../../methods/registry/client';
import type { Environment } from '../environment';
import { filesOf } from '../library/artifact-files';
import { resolveRef, versionsOf } from '../library/refs';
import { MOST_ARTIFACT_BYTES } from '../planning/plan-artifacts';
import { readFolder } from '../planning/plan-folder';
import { exportGitHistory } from './export-git';

export type ExportedRun = Pick<RunSpec, 'id' | 'method' | 'artifacts'> & { settings: { library: string } };
type Place = Pick<Environment, 'home' | 'archive'>;

export interface ExportOptions {
  /** The folder to write to. */
  to: string;
  /** `best` (the default: the run's own result), `dev`, `stable` or a version. */
  ref?: string;
  /** Overwrite files that someone has changed since the run began. They are backed up first. */
  force?: boolean;
  /** Write the library's history as a git repository. */
  git?: boolean;
}

export interface ExportReport {
  id: string;
  ref: string;
  /** One for each artifact, a file or a folder. `changed` is false if it holds just what the run was given. */
  files: { artifact: string; version: number; path: string; changed: boolean }[];
  /** Where the files that were overwritten or deleted are kept. */
  backup?: string;
  /** For a tree: the folder with the best node's own files, and the report. */
  outputs?: string;
}

/** What exporting one artifact does, by paths under the target folder. */
interface Changes {
  written: FileTree;
  deleted: string[];
  isFolder: boolean;
}

export async function exportRun(
  environment: Place,
  spec: ExportedRun,
  status: StoredStatus,
  options: ExportOptions,
): Promise<ExportReport> {
  const { ref = 'best' } = options;
  if (options.git && options.force)
    throw new InputError('--force has no effect with --git, which needs a new or empty folder');
  const ledger = new Ledger(environment.archive, spec.settings.library);
  const given = mapValues(spec.artifacts, ({ source }) => ({ version: 1, blob: source, contract: 1 }));
  const head =
    ref !== 'best' ? await resolveRef(ledger, ref, Object.keys(given)) : status.start ? status.head : given;
  const folder = resolve(options.to);
  const files = Object.entries(head).map(([artifact, { version, blob }]) => {
    const { fileName, source } = required(own(spec.artifacts, artifact), artifact);
    return { artifact, version, path: join(folder, fileName), changed: blob !== source };
  });

  try {
    if (options.git) {
      await exportGitHistory(ledger, spec, head, folder);
      return { id: spec.id, ref, files };
    }
    // Everything is checked before anything is written.
    const changes: Changes[] = [];
    for (const [id, { blob }] of Object.entries(head))
      changes.push(await changesFor(environment, spec, id, blob, { ...options, to: folder }));
    const part = ref === 'best' ? CLIENT_PARTS[spec.method] : undefined;
    const written =
      (await part?.outputs?.(environment.archive, spec, status)) ?? new Map<string, FileEntry>();
    const outputs = `${spec.id}-outputs`;
    changes.push({ written: movedUnder(outputs, written), deleted: [], isFolder: true });
    const backup = await backUp(environment, folder, changes);
    for (const each of changes) await carryOut(folder, each);
    return { id: spec.id, ref, files, backup, outputs: written.size > 0 ? join(folder, outputs) : undefined };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new InputError(`${folder} can't be written: ${messageOf(error)}`);
  }
}

async function changesFor(
  { archive }: Place,
  spec: ExportedRun,
  id: string,
  blob: Hash,
  { to, force }: ExportOptions,
): Promise<Changes> {
  const artifact = required(own(spec.artifacts, id), id);
  const target = join(to, artifact.fileName);
  const isFolder = artifact.strategy === 'file-tree';
  const written = await filesOf(archive, artifact, blob);
  if (!existsSync(target)) return { written, deleted: [], isFolder };

  const known = [artifact.source, ...(await versionsOf(archive, spec.settings.library, id, spec.id))];
  const untouched = [blob, hashBytes(isFolder ? '{}' : ''), ...known];
  if (!force && !untouched.includes(await contentHash(target, artifact)))
    throw new InputError(
      `${target} has changed since run ${spec.id} began. Nothing was written; --force overwrites it and keeps a backup.`,
    );
  if (!isFolder) return { written, deleted: [], isFolder };

  // Only what the run has had is deleted: a file that someone added stays.
  const had = await Promise.all(known.map(async (hash) => Object.keys(folderIn(await archive.text(hash)))));
  const deleted = [...new Set(had.flat())]
    .map((path) => `${artifact.fileName}/${path}`)
    .filter((path) => !written.has(path) && entryAt(join(to, path))?.isFile());
  const inside = [...written.keys(), ...deleted]
    .flatMap((path) => [...foldersAbove(path), path])
    .filter((path) => path.length > artifact.fileName.length);
  const link = inside.find((path) => entryAt(join(to, path))?.isSymbolicLink());
  if (link !== undefined)
    throw new InputError(
      `${join(to, link)} is a link, and a write would go through it. Nothing was written.`,
    );
  return { written, deleted, isFolder };
}

function entryAt(path: string): ReturnType<typeof lstatSync> {
  return existsSync(`${dirname(path)}/`) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
}

/** As the library would read it, so that a byte-order mark is no change. */
function contentHash(path: string, { strategy, exclude = [] }: ArtifactSpec): Promise<Hash> {
  const content =
    strategy === 'file-tree'
      ? readFolder(path, exclude)
      : readTextFile(path, MOST_ARTIFACT_BYTES).then(({ text }) => text);
  return content.then(hashBytes, () => 'unreadable');
}

async function backUp(
  { home }: Place,
  folder: string,
  changes: readonly Changes[],
): Promise<string | undefined> {
  const lost = changes.flatMap(({ deleted }) => deleted);
  for (const [path, { content }] of changes.flatMap(({ written }) => [...written])) {
    const found = await readFile(join(folder, path)).catch(() => content);
    if (!found.equals(content)) lost.push(path);
  }
  const backup = join(home, 'backups', new Date().toISOString().replaceAll(':', '-'));
  for (const path of lost) await cp(join(folder, path), join(backup, path), { dereference: true });
  return lost.length > 0 ? backup : undefined;
}

/** Each file in one step, so that a reader never sees half of it. A text that is a link stays one, and keeps its mode. */
async function carryOut(folder: string, { written, deleted, isFolder }: Changes): Promise<void> {
  for (const path of deleted) await rm(join(folder, path));
  for (const [name, file] of written) {
    const path = await realpath(join(folder, name)).catch(() => join(folder, name));
    const { mode } = isFolder ? file : await stat(path).catch(() => file);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.ratchet-new`, file.content);
    await chmod(`${path}.ratchet-new`, mode & 0o777);
    await rename(`${path}.ratchet-new`, path);
  }
}
