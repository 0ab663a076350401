// What the engine itself costs, with hooks that answer at once and the journal on disk.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../../dist/core/collections.js';
import { connectClient } from '../../dist/infra/temporal/connection.js';
import { EmbeddedServer } from '../../dist/infra/temporal/embedded-server.js';
import { withCluster } from '../engine/cluster.mjs';
import { runCommand } from '../engine/ratchet.mjs';
import { serveWorld } from '../worlds/serve.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { measure, measureOn, overSeeds, printHeader, printRow, RATCHET, shown } from './measure.mjs';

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

/** An evaluation or a run of that many rows, on an agent that answers at once with `chars` characters. */
async function instant({ rows, chars = 4, calls = rows, words = ['eval', '--split', 'train'] }) {
  const files = {
    'agent.mjs': `import { appendFileSync } from 'node:fs';
      let [calls, first, last] = [0];
      process.on('exit', () => appendFileSync('seen.json', JSON.stringify({ calls, first, last, kilobytes: process.resourceUsage().maxRSS })));
      export const agent = () => (calls++, (last = Date.now()), (first ??= last), { output: 'x'.repeat(${chars}) });
      export const propose = () => ({ proposal: null });`,
    'tasks.csv': `input,expected\n${range(rows)
      .map((row) => `task ${row} has some words in it as a ticket would,label ${row % 7}\n`)
      .join('')}`,
    'ratchet.json': {
      data: { path: 'tasks.csv', ...(words[0] === 'eval' && { split: { train: 1 } }) },
      artifacts: { text: { strategy: 'append-rules' } },
      agent: { module: './agent.mjs#agent' },
      proposer: { module: './agent.mjs#propose' },
      budget: { calls },
    },
  };
  const { began, ended, folder } = await runCommand(files, { words });
  const { first, last, calls: made, kilobytes } = JSON.parse(readFileSync(join(folder, 'seen.json'), 'utf8'));
  return {
    first: (first - began) / 1000,
    seconds: (ended - began) / 1000,
    rate: (1000 * made) / (last - first),
    megabytes: kilobytes / 1024,
  };
}

export async function growth() {
  printHeader('Case', 'Seconds', 'Peak memory, MB', 'Rollouts a second');
  const cases = {
    '2,000 rollouts': { rows: 2000 },
    '20,000 rollouts': { rows: 20_000 },
    '500 outputs of 20 KB': { rows: 500, chars: 20_000 },
    '500 outputs of 200 KB': { rows: 500, chars: 200_000 },
    '5,000 rows, 24 calls': { rows: 5000, calls: 24, words: ['run'] },
    '50,000 rows, 24 calls': { rows: 50_000, calls: 24, words: ['run'] },
  };
  for (const [name, settings] of Object.entries(cases)) {
    const { seconds, megabytes, rate } = await instant(settings);
    printRow(name, seconds.toFixed(1), megabytes.toFixed(0), settings.calls ? '' : rate.toFixed(0));
  }
}

export async function scale({ seeds = 1 }) {
  printHeader(
    'Calls',
    'Seconds',
    'Rollouts a second',
    'Peak memory, MB',
    'Longest history',
    'Events a rollout',
  );
  for (const [calls, seed] of [4000, 40_000].flatMap((each) => range(seeds, 1).map((n) => [each, n]))) {
    const seen = { megabytes: NaN, longest: 0, events: 0 };
    const whileRunning = (child, folder) => inspect(child, folder, seen);
    const { rollouts, seconds } = await measure(RATCHET, WORLDS.noisy, {
      slots: 8,
      seed,
      calls,
      whileRunning,
    });
    printRow(
      calls,
      seconds.toFixed(0),
      (rollouts / seconds).toFixed(0),
      seen.megabytes.toFixed(0),
      seen.longest,
      (seen.events / rollouts).toFixed(2),
    );
  }
}

export async function start({ seeds = 5 }) {
  printHeader('Where', 'Rows', 'Seconds to the first rollout');
  for (const rows of [200, 50_000])
    printRow(
      'Embedded',
      rows,
      shown((await overSeeds(seeds, () => instant({ rows, calls: 24, words: ['run'] }))).first),
    );
  const served = await serveWorld(WORLDS.noisy);
  const { firstCallSeconds } = await withCluster([[]], served.url, (env) =>
    overSeeds(seeds, (seed) => {
      served.restart(WORLDS.noisy, { seed });
      return measureOn(served, RATCHET, WORLDS.noisy, { slots: 8, seed, calls: 40, env });
    }),
  ).finally(served.close);
  printRow('On a cluster that is up', WORLDS.noisy.tasks, shown(firstCallSeconds));
}
