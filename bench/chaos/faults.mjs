// Each fault breaks something and mends it, and gives the names of the workers whose calls it may have cost.
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI } from '../engine/ratchet.mjs';

const everyWorker = ({ workers }) => workers.map(({ name }) => name);

async function kill(cluster, place) {
  const { name, child, exited } = cluster.workers[place];
  child.kill('SIGKILL');
  await exited;
  await cluster.startWorker(place, CLI);
  return [name];
}

/** Mostly for a moment, and one time in four for longer than a heartbeat's time-out. */
async function freeze(cluster, place, random) {
  const { name, child } = cluster.workers[place];
  child.kill('SIGSTOP');
  await sleep(random() < 0.25 ? 9000 + 3000 * random() : 2000 * random());
  child.kill('SIGCONT');
  return [name];
}

async function outage(cluster, stop, ms, start) {
  await stop();
  await sleep(ms);
  await start();
  return everyWorker(cluster);
}

const anyRollout = (random) => 1 + Math.floor(2 * random());

/** `weight` is its share of a campaign. */
export const FAULTS = {
  'a rollout worker killed': { weight: 22, inject: (cluster, random) => kill(cluster, anyRollout(random)) },
  'a rollout worker frozen': {
    weight: 26,
    inject: (cluster, random) => freeze(cluster, anyRollout(random), random),
  },
  'the control worker killed': { weight: 10, inject: (cluster) => kill(cluster, 0) },
  'the control worker frozen': { weight: 14, inject: (cluster, random) => freeze(cluster, 0, random) },
  'Temporal restarted': {
    weight: 8,
    inject: (cluster) =>
      outage(
        cluster,
        () => cluster.killTemporal(),
        0,
        () => cluster.startTemporal(),
      ),
  },
  "Temporal's data lost": {
    weight: 4,
    needsResume: true,
    inject: (cluster) =>
      outage(
        cluster,
        () => cluster.killTemporal({ losesData: true }),
        0,
        () => cluster.startTemporal(),
      ),
  },
  'the store restarted': {
    weight: 8,
    inject: (cluster, random) =>
      outage(
        cluster,
        () => cluster.killStore(),
        3000 * random(),
        () => cluster.startStore(),
      ),
  },
  "the store's disk full": {
    weight: 8,
    needsOwnDisk: true,
    inject: (cluster, random) =>
      outage(
        cluster,
        () => cluster.fillDisk(),
        1000 + 4000 * random(),
        () => cluster.freeDisk(),
      ),
  },
};

/** As Kubernetes does it: each new worker is up before the old one is told to stop. */
export async function upgrade(cluster, random) {
  const old = everyWorker(cluster);
  const first = Math.floor(3 * random());
  for (const place of [0, 1, 2].map((step) => (first + step) % 3)) {
    const { child, exited } = cluster.workers[place];
    await cluster.startWorker(place, CLI);
    child.kill('SIGTERM');
    await exited;
  }
  return [...old, ...everyWorker(cluster)];
}
