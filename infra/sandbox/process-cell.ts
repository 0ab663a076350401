import { execFile } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { markOf } from '../host/processes';
import { jobScript } from './job-script';
import { spawnCell, withRelay } from './local-cell';
import { hostOf, type Cell, type Job } from './sandbox';

const PREFIX = 'ratchet-job-';

/** A scratch folder and a clean environment. This is no boundary. */
export async function openProcessCell({ doorway, environment }: Job): Promise<Cell> {
  const folder = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`));
  const argv = ['/bin/sh', '-c', withRelay(jobScript('process'), doorway !== undefined)];
  const path = [...(hostOf(environment)?.path ?? []), process.env.PATH].join(delimiter);
  const cell = await spawnCell(argv, { cwd: folder, env: { PATH: path, LANG: 'C.UTF-8' } });
  return { ...cell, destroy: () => cell.destroy().then(() => remove(folder)) };
}

/** Deletes the folders of workers that were killed. */
export async function reapFolders(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const owner = name.startsWith(PREFIX) ? parseInt(name.slice(PREFIX.length)) : NaN;
    if (owner > 0 && markOf(owner) === undefined) await remove(join(tmpdir(), name)).catch(() => undefined);
  }
}

async function remove(folder: string): Promise<void> {
  const removeAll = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // A job may have made its folders read-only.
  await removeAll().catch(() => promisify(execFile)('chmod', ['-R', 'u+rwX', folder]).then(removeAll));
}
