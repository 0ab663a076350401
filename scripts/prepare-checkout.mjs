// Installs and builds whatever a checkout is missing. Uses only Node's own modules, since it runs first.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

function digest(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest('hex');
}

function sourceFiles() {
  const { include } = JSON.parse(readFileSync(join(root, 'tsconfig.json'), 'utf8'));
  return include
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
    )
    .filter((file) => /\.(tsx?|css)$/.test(file))
    .sort();
}

function refresh({ stamp, inputs, notice, command }) {
  const [path, current] = [join(root, stamp), digest(inputs)];
  if (existsSync(path) && readFileSync(path, 'utf8') === current) return;
  console.error(notice);
  // Output goes to stderr, so that `--json` on a first run still prints JSON alone.
  const { status } = spawnSync(command, { cwd: root, stdio: ['ignore', 2, 2], shell: true });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(path, current);
}

export function installIfStale() {
  refresh({
    stamp: 'node_modules/.ratchet-installed',
    inputs: ['package-lock.json'],
    notice: 'Installing dependencies…',
    // No dependency needs its install script. An npm command that is running us would hand on the last two settings.
    command:
      'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error --no-dry-run --no-global',
  });
}

export function buildIfStale() {
  refresh({
    stamp: 'dist/.built',
    inputs: [
      'package-lock.json',
      'tsconfig.json',
      'scripts/build.mjs',
      'scripts/build-dashboard.mjs',
      ...sourceFiles(),
    ],
    notice: 'Building…',
    command: 'node scripts/build.mjs',
  });
}

export function prepareCheckout() {
  installIfStale();
  buildIfStale();
}
