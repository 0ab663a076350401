import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { chmod, mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf, OperationError } from '../../core/errors';
import { withFolderLock } from '../host/locks';
import { findOnPath, isExecutable } from '../host/processes';
import { cacheFolder } from '../host/settings';

const PROGRAM = process.platform === 'win32' ? 'temporal.exe' : 'temporal';

const condaPrefix = (): string => join(cacheFolder(), 'temporal', 'conda');
const downloadFolder = (): string => join(cacheFolder(), 'temporal', 'download');

/** The Temporal CLI if it is already on this machine: in the setting, on PATH, or in the cache. */
export function installedTemporalCli(): string | undefined {
  const setting = process.env.RATCHET_TEMPORAL_CLI;
  if (setting) {
    if (isExecutable(setting)) return setting;
    throw new InputError(`RATCHET_TEMPORAL_CLI is "${setting}", which is not an executable file`);
  }
  return (
    findOnPath('temporal') ??
    [join(condaPrefix(), 'bin', PROGRAM), join(downloadFolder(), PROGRAM)].find(isExecutable)
  );
}

/** Fetches it if need be: through micromamba if that is present, and then by the SDK's own download. */
export async function findTemporalCli(say: (notice: string) => void): Promise<string> {
  return (
    installedTemporalCli() ??
    withFolderLock(join(cacheFolder(), 'temporal'), async () => {
      const failures: string[] = [];
      for (const [source, install] of [
        ['micromamba', installFromConda],
        ['the Temporal SDK', download],
      ] as const) {
        if (installedTemporalCli() || (source === 'micromamba' && !findOnPath('micromamba'))) continue;
        say(`Fetching the Temporal CLI with ${source}, once, into ${cacheFolder()}…`);
        await install().catch((error: unknown) =>
          failures.push(`  ${source}: ${messageOf(error).split('\n')[0] ?? ''}`),
        );
      }
      const found = installedTemporalCli();
      if (found) return found;
      throw new OperationError(
        [
          'The Temporal CLI was not found and could not be fetched.',
          ...failures,
          'Install it (https://docs.temporal.io/cli; "brew install temporal"; conda-forge\'s temporalio-cli),',
          'then put it on PATH or set RATCHET_TEMPORAL_CLI to its path.',
        ].join('\n'),
      );
    })
  );
}

async function installFromConda(): Promise<void> {
  const what = ['--prefix', condaPrefix(), '--channel', 'conda-forge', 'temporalio-cli'];
  await promisify(execFile)('micromamba', ['create', '--yes', '--quiet', ...what]);
}

/** The SDK offers its download only as part of starting a server, so one is started and stopped. */
async function download(): Promise<void> {
  const folder = downloadFolder();
  await mkdir(folder, { recursive: true });
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const executable = { type: 'cached-download', downloadDir: folder } as const;
  await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
  const file = readdirSync(folder).find(
    (name) => name.startsWith('temporal') && isExecutable(join(folder, name)),
  );
  if (file === undefined) throw new Error('its download left no program behind');
  await rename(join(folder, file), join(folder, PROGRAM));
  await chmod(join(folder, PROGRAM), 0o755);
}
