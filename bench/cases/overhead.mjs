// What the engine itself costs, with hooks that answer at once and the journal on disk.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../../dist/core/collections.js';
import { connectClient } from '../../dist/infra/temporal/connection.js';
import { EmbeddedServer } from '../../dist/infra/temporal/embedded-server.js';
import { CLI } from '../engine/ratchet.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { measure, overSeeds, printHeader, printRow, RATCHET, shown } from './measure.mjs';

/** Linux only; NaN elsewhere, and once the process has gone. */
function peakMegabytes(pid) {
  try {
    return /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
  } catch {
    return NaN;
  }
}

/** Shares the run's server, so that its histories can be counted when it has ended. */
async function inspect(child, folder, seen) {
  const ended = once(child, 'exit');
  const watch = setInterval(() => (seen.megabytes = peakMegabytes(child.pid) || seen.megabytes), 200);
  await sleep(5000);
  const server = await EmbeddedServer.join(join(folder, '.ratchet'), undefined, console.error);
  await ended;
  clearInterval(watch);
  const client = await connectClient({ address: server.address, namespace: 'default' });
  for await (const { historyLength = 0 } of client.workflow.list()) {
    seen.longest = Math.max(seen.longest, historyLength);
    seen.events += historyLength;
  }
  await client.connection.close();
  await server.leave();
}

export async function scale({ seeds = 1 }) {
  printHeader('Rollouts', 'Rollouts a second', 'Peak memory, MB', 'Longest history', 'Events a rollout');
  // A few calls in a hundred are proposals.
  for (const [calls, seed] of [11_000, 106_000].flatMap((each) => range(seeds, 1).map((n) => [each, n]))) {
    const seen = { megabytes: NaN, longest: 0, events: 0 };
    const whileRunning = (child, folder) => inspect(child, folder, seen);
    const { rollouts, seconds } = await measure(RATCHET, WORLDS.noisy, {
      slots: 8,
      seed,
      calls,
      whileRunning,
    });
    printRow(
      rollouts,
      (rollouts / seconds).toFixed(0),
      seen.megabytes.toFixed(0),
      seen.longest,
      (seen.events / rollouts).toFixed(2),
    );
  }
}

export async function start({ seeds = 5 }) {
  printHeader('First rollout, seconds', '`--help`, seconds');
  const { firstCallSeconds, help } = await overSeeds(seeds, async (seed) => {
    const began = performance.now();
    spawnSync(process.execPath, [CLI, '--help']);
    const seconds = (performance.now() - began) / 1000;
    return { help: seconds, ...(await measure(RATCHET, WORLDS.noisy, { slots: 8, seed, calls: 40 })) };
  });
  printRow(shown(firstCallSeconds), shown(help));
}
