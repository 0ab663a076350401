import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The MinIO server: on PATH, or fetched once through micromamba. In CI a missing one is a failure. */
export function findMinio() {
  const require = createRequire(import.meta.url);
  const prefix = join(require('../dist/infra/host/settings.js').cacheFolder(), 'minio');
  const find = () =>
    require('../dist/infra/host/processes.js').findOnPath('minio') ??
    [join(prefix, 'bin/minio')].find(existsSync);
  if (!find())
    spawnSync(
      'micromamba',
      ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'minio-server'],
      { stdio: 'ignore' },
    );
  if (find()) return find();
  console.error(
    `${process.env.CI ? 'Cannot run' : 'SKIPPING'} the S3 and chaos tests: neither minio nor micromamba could provide a server.`,
  );
  return process.env.CI ? process.exit(1) : '';
}
