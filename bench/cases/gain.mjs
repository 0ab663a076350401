// What the search finds for 4,000 calls, and whether it reports that truly.
import { armsOf } from '../../dist/client/bench/arms.js';
import { withCluster } from '../engine/cluster.mjs';
import { serveWorld } from '../worlds/serve.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { writeChart } from './chart.mjs';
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

const GAIN_CASES = [
  { world: 'noisy', slots: 8, peers: 'noisy8' },
  // The peers do best at a width of 8 or less, so more slots would change only their speed.
  { world: 'noisy', slots: 32 },
  { world: 'reworded', slots: 8, peers: 'noisy8' },
  { world: 'rewrite', slots: 8, peers: 'rewrite8' },
  { world: 'hostile', slots: 8, peers: 'hostile8' },
];

/** One cluster serves every run of `work`, which spares each the start of a server. */
async function onCluster(work) {
  const served = await serveWorld(WORLDS.clean);
  const measureRatchet = (env) => (world, options) => {
    served.restart(world, options);
    return measureOn(served, RATCHET, world, { ...options, env });
  };
  await withCluster([['--slots', '64']], served.url, (env) => work(measureRatchet(env))).finally(
    served.close,
  );
}

export async function gain({ seeds = 12, chart }) {
  printHeader('World', 'Slots', 'Engine', `True reward, ${seeds} seeds`, 'Calls', 'Seconds');
  const rows = [];
  await onCluster(async (measureRatchet) => {
    for (const { world, slots, peers } of GAIN_CASES) {
      for (const engine of [RATCHET, ...(peers ? peersFor(peers) : [])]) {
        const run = engine === RATCHET ? measureRatchet : measure.bind(null, engine);
        const { reward, calls, seconds } = await overSeeds(seeds, (seed) =>
          run(WORLDS[world], { slots, seed }),
        );
        printRow(world, slots, engine.name, shown(reward), calls.mean.toFixed(0), seconds.mean.toFixed(1));
        rows.push({ group: `${world}, ${slots} slots`, engine: engine.name.split(':')[0], ...reward });
      }
    }
  });
  if (chart) writeChart(chart, rows);
}

export async function barren({ seeds = 200 }) {
  printHeader('Engine', 'Runs', 'Reported minus true reward', 'Confirmed');
  await onCluster(async (measureRatchet) => {
    const { flattery, confirmed } = await overSeeds(seeds, (seed) =>
      measureRatchet(WORLDS.barren, { slots: 8, seed }),
    );
    printRow(RATCHET.name, seeds, shown(flattery, 3), Math.round(confirmed.mean * seeds));
  });
  for (const peer of peersFor('barren8')) {
    const { flattery } = await overSeeds(Math.min(seeds, 12), (seed) =>
      measure(peer, WORLDS.barren, { slots: 8, seed }),
    );
    printRow(peer.name, flattery.count, shown(flattery, 3), '');
  }
}

export async function matrix({ seeds = 4 }) {
  printHeader('Arm', `True reward on noisy, ${seeds} seeds`, 'Calls');
  const arms = [
    ...armsOf({}),
    { name: 'async merging, no probation', changes: { 'search.probation': false } },
  ];
  await onCluster(async (measureRatchet) => {
    for (const { name, changes } of arms) {
      const { reward, calls } = await overSeeds(seeds, (seed) =>
        measureRatchet(WORLDS.noisy, { slots: 8, seed, changes }),
      );
      printRow(name, shown(reward), calls.mean.toFixed(0));
    }
  });
}
