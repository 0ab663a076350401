import { existsSync } from 'node:fs';
import { cp, mkdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { mapValues, own } from '../../core/collections';
import { codeOf, InputError, messageOf, required } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/status';
import { readTextFile } from '../../infra/data/text-file';
import { Ledger } from '../../infra/ledger/ledger';
import { hashBytes } from '../../infra/store/hashing';
import type { Environment } from '../environment';
import { resolveRef, versionsOf } from '../library/refs';
import { MOST_ARTIFACT_BYTES } from '../planning/plan-artifacts';
import { exportGitHistory } from './export-git';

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
  /** `changed` is false for a file that holds just what the run was given. */
  files: { artifact: string; version: number; path: string; changed: boolean }[];
  /** Where the files that were overwritten are kept. */
  backup?: string;
}

export async function exportRun(
  environment: Environment,
  spec: RunSpec,
  status: StoredStatus,
  options: ExportOptions,
): Promise<ExportReport> {
  const { archive } = environment;
  const { ref = 'best' } = options;
  const ledger = new Ledger(archive, spec.settings.library);
  const given = mapValues(spec.artifacts, ({ source }) => ({ version: 1, blob: source, contract: 1 }));
  const head =
    ref !== 'best' ? await resolveRef(ledger, ref, Object.keys(given)) : status.start ? status.head : given;
  const folder = resolve(options.to);
  const files = Object.entries(head).map(([artifact, { version, blob }]) => {
    const { fileName, source } = required(own(spec.artifacts, artifact), artifact);
    return { artifact, version, path: join(folder, fileName), changed: blob !== source, blob, fileName };
  });
  const report = {
    id: spec.id,
    ref,
    files: files.map(({ artifact, version, path, changed }) => ({ artifact, version, path, changed })),
  };

  try {
    if (options.git) {
      await exportGitHistory(ledger, spec, head, folder);
      return report;
    }
    const replaced: typeof files = [];
    for (const file of files.filter(({ path }) => existsSync(path))) {
      const found = await contentHash(file.path);
      if (found !== file.blob) replaced.push(file);
      if (found !== file.blob && !options.force) await refuseIfEdited(environment, spec, file, found);
    }
    const backup =
      replaced.length > 0
        ? join(environment.home, 'backups', new Date().toISOString().replaceAll(':', '-'))
        : undefined;
    for (const { path, fileName } of replaced)
      await cp(path, join(backup ?? '', fileName), { dereference: true });
    for (const { path, blob } of files) await replaceFile(path, await archive.blob(blob));
    return { ...report, backup };
  } catch (error) {
    throw codeOf(error) === undefined
      ? error
      : new InputError(`${folder} can't be written: ${messageOf(error)}`);
  }
}

/** As the library would read it, so that a byte-order mark is no change. */
async function contentHash(path: string): Promise<Hash | undefined> {
  return readTextFile(path, MOST_ARTIFACT_BYTES).then(
    ({ text }) => hashBytes(text),
    () => undefined,
  );
}

async function refuseIfEdited(
  { archive }: Environment,
  spec: RunSpec,
  file: { artifact: string; path: string },
  found: Hash | undefined,
): Promise<void> {
  if (found === own(spec.artifacts, file.artifact)?.source) return;
  if (
    found !== undefined &&
    (await versionsOf(archive, spec.settings.library, file.artifact, spec.id)).has(found)
  )
    return;
  throw new InputError(
    `${file.path} has changed since run ${spec.id} began. Nothing was written; --force overwrites it and keeps a backup.`,
  );
}

/** In one step, so that a reader never sees half a file. A link stays a link, and a file keeps its mode. */
async function replaceFile(path: string, content: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const target = await realpath(path).catch(() => path);
  const mode = (await stat(target).catch(() => undefined))?.mode;
  await writeFile(`${target}.ratchet-new`, content, { mode });
  await rename(`${target}.ratchet-new`, target);
}
