// How well the slots are used when calls take time.
import { withCluster } from '../engine/cluster.mjs';
import { serveWorld } from '../worlds/serve.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import {
  measure,
  measureOn,
  overSeeds,
  peersFor,
  printHeader,
  printRow,
  RATCHET,
  shown,
} from './measure.mjs';

const WITH_LATENCY = { slots: 32, latencyMs: 200 };

function printBusy(name, { busy, busyMidway, dip, seconds, reward }) {
  printRow(
    name,
    busy.count,
    shown(busy),
    busyMidway.mean.toFixed(2),
    dip.mean.toFixed(1),
    seconds.mean.toFixed(0),
    shown(reward),
  );
}

const BUSY_COLUMNS = ['Engine', 'Seeds', 'Busy', 'Midway', 'Longest dip, s', 'Seconds', 'True reward'];

export async function busy({ seeds = 6 }) {
  printHeader(...BUSY_COLUMNS);
  for (const engine of [RATCHET, ...peersFor('noisyLatency32')]) {
    const runs = engine === RATCHET ? seeds : Math.ceil(seeds / 6);
    printBusy(
      engine.name,
      await overSeeds(runs, (seed) => measure(engine, WORLDS.noisy, { ...WITH_LATENCY, seed })),
    );
  }
}

/** Calls that take about as long as a hosted model's, and a run long enough for its ends to matter little. */
export async function slow({ seeds = 1 }) {
  printHeader(...BUSY_COLUMNS);
  const settings = { slots: 32, latencyMs: 1000, calls: 8000 };
  printBusy(
    'Ratchet: 1 s calls, 32 slots',
    await overSeeds(seeds, (seed) => measure(RATCHET, WORLDS.noisy, { ...settings, seed })),
  );
}

export async function wide({ seeds = 1 }) {
  printHeader(...BUSY_COLUMNS);
  const workers = [['--role', 'control'], ...Array(4).fill(['--role', 'rollout', '--slots', '64'])];
  const figures = await overSeeds(seeds, async (seed) => {
    const served = await serveWorld(WORLDS.noisy, { seed, latencyMs: 2000 });
    const run = (env) => measureOn(served, RATCHET, WORLDS.noisy, { slots: 256, calls: 32_000, seed, env });
    return withCluster(workers, served.url, run).finally(served.close);
  });
  printBusy('Ratchet: 2 s calls, 256 slots', figures);
}

export async function clean({ seeds = 6 }) {
  printHeader('Engine', 'Seeds', 'Seconds', 'Calls', 'True reward');
  for (const engine of [RATCHET, ...peersFor('cleanLatency32')]) {
    // GEPA takes over a minute here.
    const runs = engine.name.startsWith('GEPA') ? Math.ceil(seeds / 6) : seeds;
    const { searchSeconds, searchCalls, reward } = await overSeeds(runs, (seed) =>
      measure(engine, WORLDS.clean, { ...WITH_LATENCY, seed }),
    );
    printRow(engine.name, runs, shown(searchSeconds, 1), shown(searchCalls, 0), reward.mean.toFixed(2));
  }
}
