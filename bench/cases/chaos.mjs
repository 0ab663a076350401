// Seeded faults, on several clusters side by side, since most of a recovery is waiting.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { countBy, sumBy } from 'es-toolkit';
import { range } from '../../dist/core/collections.js';
import { cacheFolder } from '../../dist/infra/host/settings.js';
import { root } from '../../scripts/prepare-checkout.mjs';
import { printHeader, printRow } from './measure.mjs';

const CAMPAIGN = fileURLToPath(new URL('../chaos/campaign.mjs', import.meta.url));
const FAULTS_IN_CAMPAIGN = 250;
const FIRST_RELEASE = 'a823230';

/** Its command, built once from this repository's history. */
function firstRelease() {
  const folder = join(cacheFolder(), `release-${FIRST_RELEASE}`);
  const cli = join(folder, 'dist/cli/main.js');
  const build =
    'mkdir -p "$1" && git archive "$0" | tar -x -C "$1" && cd "$1" && npm ci --no-audit --no-fund >&2';
  if (!existsSync(cli))
    execFileSync('sh', ['-ec', build, FIRST_RELEASE, folder], { cwd: root, stdio: 'inherit' });
  return cli;
}

function campaign(seed, oldCli) {
  return new Promise((resolve, reject) => {
    const args = [CAMPAIGN, seed, FAULTS_IN_CAMPAIGN, '--upgrade-from', oldCli].map(String);
    const child = execFile(process.execPath, args, (error, stdout) =>
      error ? reject(error) : resolve({ seed, ...JSON.parse(stdout) }),
    );
    child.stderr.pipe(process.stderr, { end: false });
  });
}

export async function chaos({ seeds = 4 }) {
  const oldCli = firstRelease();
  const found = await Promise.all(range(seeds, 1).map((seed) => campaign(seed, oldCli)));
  printHeader('Fault', 'Times');
  for (const row of Object.entries(
    countBy(
      found.flatMap(({ faults }) => faults),
      String,
    ),
  ))
    printRow(...row);
  printHeader('Runs', 'Calls', 'In flight at a fault', 'Repeated', 'Pauses');
  printRow(
    ...['runs', 'calls', 'exposed', 'repeated', 'pauses'].map((key) => sumBy(found, (each) => each[key])),
  );
  const problems = found.flatMap(({ seed, problems: own }) =>
    own.map((problem) => `seed ${seed}, ${problem}`),
  );
  console.log(`\n${problems.join('\n') || 'Every check held.'}`);
  if (problems.length > 0) process.exitCode = 1;
}
