import { existsSync, lstatSync } from 'node:fs';
import { cp, readFile, realpath, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { mapValues, own } from '../../core/collections';
import { codeOf, InputError, messageOf, required } from '../../core/errors';
import { folderIn } from '../../core/files/folder';
import { foldersAbove } from '../../core/files/paths';
import type { Hash } from '../../core/names';
import type { ArtifactSpec, RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import { readTextFile } from '../../infra/data/text-file';
import { replaceFile } from '../../infra/host/replace-file';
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
  to?: string;
  /** Write each artifact back to where the run read it. */
  inPlace?: boolean;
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

/** What exporting one artifact does, by paths under a folder. */
interface Changes {
  folder: string;
  written: FileTree;
  deleted: string[];
  isFolder: boolean;
}

interface Target {
  id: string;
  blob: Hash;
  artifact: ArtifactSpec;
  folder: string;
}

export async function exportRun(
  environment: Place,
  spec: ExportedRun,
  status: StoredStatus,
  options: ExportOptions,
): Promise<ExportReport> {
  const { ref = 'best', to, inPlace = false } = options;
  if ((to === undefined) !== inPlace)
    throw new InputError('say where to write: either --to FOLDER or --in-place');
  if (options.git && inPlace) throw new InputError('--git needs a new or empty folder, so give --to');
  if (options.git && options.force)
    throw new InputError('--force has no effect with --git, which needs a new or empty folder');
  const ledger = new Ledger(environment.archive, spec.settings.library);
  const given = mapValues(spec.artifacts, ({ source }) => ({ version: 1, blob: source, contract: 1 }));
  const head =
    ref !== 'best' ? await resolveRef(ledger, ref, Object.keys(given)) : status.start ? status.head : given;
  const targets = Object.entries(head).map(([id, revision]) => {
    const artifact = required(own(spec.artifacts, id), id);
    return {
      id,
      ...revision,
      ...(to === undefined ? placeOf(id, artifact) : { folder: resolve(to), artifact }),
    };
  });
  const files = targets.map(({ id, version, blob, folder, artifact: { fileName, source } }) => ({
    artifact: id,
    version,
    path: join(folder, fileName),
    changed: blob !== source,
  }));
  const folder = resolve(to ?? '.');

  try {
    if (options.git) {
      await exportGitHistory(ledger, spec, head, folder);
      return { id: spec.id, ref, files };
    }
    // Everything is checked before anything is written.
    const changes: Changes[] = [];
    for (const target of targets) changes.push(await changesFor(environment, spec, target, options));
    const part = ref === 'best' && !inPlace ? CLIENT_PARTS[spec.method] : undefined;
    const written =
      (await part?.outputs?.(environment.archive, spec, status)) ?? new Map<string, FileEntry>();
    const outputs = `${spec.id}-outputs`;
    changes.push({ folder, written: movedUnder(outputs, written), deleted: [], isFolder: true });
    const backup = await backUp(environment, changes, inPlace);
    for (const each of changes) await carryOut(each);
    return { id: spec.id, ref, files, backup, outputs: written.size > 0 ? join(folder, outputs) : undefined };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new InputError(`${to === undefined ? 'a file' : folder} can't be written: ${messageOf(error)}`);
  }
}

/** Where the run read it. A path that is gone means that the project has moved, or is on another machine. */
function placeOf(id: string, artifact: ArtifactSpec): Pick<Target, 'folder' | 'artifact'> {
  const { path } = artifact;
  if (path === undefined)
    throw new InputError(`${id} was not read from a file, so it has no place. Use --to.`);
  if (!existsSync(path)) throw new InputError(`${id} was read from ${path}, which is not there. Use --to.`);
  return { folder: dirname(path), artifact: { ...artifact, fileName: basename(path) } };
}

async function changesFor(
  { archive }: Place,
  spec: ExportedRun,
  { id, blob, artifact, folder: to }: Target,
  { force }: ExportOptions,
): Promise<Changes> {
  const target = join(to, artifact.fileName);
  const isFolder = artifact.strategy === 'file-tree';
  const written = await filesOf(archive, artifact, blob);
  if (!existsSync(target)) return { folder: to, written, deleted: [], isFolder };

  const known = [artifact.source, ...(await versionsOf(archive, spec.settings.library, id, spec.id))];
  const untouched = [blob, hashBytes(isFolder ? '{}' : ''), ...known];
  if (!force && !untouched.includes(await contentHash(target, artifact)))
    throw new InputError(
      `${target} has changed since run ${spec.id} began. Nothing was written; --force overwrites it and keeps a backup.`,
    );
  if (!isFolder) return { folder: to, written, deleted: [], isFolder };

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
  return { folder: to, written, deleted, isFolder };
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

/** In place, files of one name may come from several folders, so each keeps its whole path. */
async function backUp(
  { home }: Place,
  changes: readonly Changes[],
  inPlace: boolean,
): Promise<string | undefined> {
  const backup = join(home, 'backups', new Date().toISOString().replaceAll(':', '-'));
  const isSpread =
    inPlace &&
    new Set(changes.filter(({ written }) => written.size > 0).map(({ folder }) => folder)).size > 1;
  let hasLost = false;
  for (const { folder, written, deleted } of changes) {
    const lost = [...deleted];
    for (const [path, { content }] of written) {
      const found = await readFile(join(folder, path)).catch(() => content);
      if (!found.equals(content)) lost.push(path);
    }
    for (const path of lost)
      await cp(join(folder, path), join(backup, isSpread ? folder : '', path), { dereference: true });
    hasLost ||= lost.length > 0;
  }
  return hasLost ? backup : undefined;
}

/** A text that is a link stays one, and keeps its mode. */
async function carryOut({ folder, written, deleted, isFolder }: Changes): Promise<void> {
  for (const path of deleted) await rm(join(folder, path));
  for (const [name, file] of written) {
    const path = await realpath(join(folder, name)).catch(() => join(folder, name));
    const { mode } = isFolder ? file : await stat(path).catch(() => file);
    await replaceFile(path, file.content, mode & 0o777);
  }
}
