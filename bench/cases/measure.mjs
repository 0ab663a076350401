import { range } from '../../dist/core/collections.js';
import { meanWithInterval } from '../../dist/core/statistics/mean-interval.js';
import { runInMemory } from '../engine/in-memory.mjs';
import { PEER_SETTINGS, runPeer } from '../engine/peers.mjs';
import { runRatchet } from '../engine/ratchet.mjs';
import { busyBetween, busyShare, longestDip, secondsOf, serveWorld } from '../worlds/serve.mjs';
import { countRules } from '../worlds/words.mjs';

export const RATCHET = { name: 'Ratchet', run: runRatchet };
const PEER_NAMES = { agentdescent: 'AgentDescent', gepa: 'GEPA' };

/** Each peer at each of its best settings for a case. */
export function peersFor(key) {
  return Object.entries(PEER_SETTINGS).flatMap(([peer, cases]) =>
    cases[key].map(({ label, settings }) => ({
      name: `${PEER_NAMES[peer]}: ${label}`,
      run: (world, url, options) => runPeer(peer, world, url, { ...options, settings }),
    })),
  );
}

function judged(world, { text, reported, confirmed }) {
  const reward = world.trueReward(text);
  return { reward, flattery: reported - reward, confirmed: Number(confirmed ?? NaN), ...countRules(text) };
}

export async function measureInMemory(world, options) {
  const run = await runInMemory(world, options);
  return { ...judged(world, run), calls: run.calls };
}

/** One run, as the world saw it. */
export async function measureOn(served, engine, world, options) {
  const run = await engine.run(world, served.url, { calls: world.calls, ...options });
  const { calls } = served;
  const search = calls.slice(0, calls.length - (run.testCalls ?? 0));
  return {
    ...judged(world, run),
    calls: calls.length,
    rollouts: calls.filter(({ role }) => role === 'agent').length,
    seconds: secondsOf(calls),
    searchCalls: search.length,
    searchSeconds: secondsOf(search),
    busy: busyShare(calls, options.slots),
    dip: longestDip(calls, options.slots),
    // The middle eight tenths leave out the start and the sealed test.
    busyMidway: busyBetween(calls, options.slots, 0.1, 0.9),
    busyInCommand: busyShare(calls, options.slots, (run.ended - run.began) / 1000),
    firstCallSeconds: (calls[0].began - run.began) / 1000,
  };
}

export async function measure(engine, world, options) {
  const served = await serveWorld(world, options);
  return measureOn(served, engine, world, options).finally(served.close);
}

/** The mean and interval of each figure over seeds 1 to `seeds`. */
export async function overSeeds(seeds, measureSeed) {
  const runs = [];
  for (const seed of range(seeds, 1)) runs.push(await measureSeed(seed));
  return Object.fromEntries(
    Object.keys(runs[0]).map((key) => [key, meanWithInterval(runs.map((run) => run[key]))]),
  );
}

export function shown({ mean, interval }, digits = 2) {
  return mean.toFixed(digits) + (interval ? ` ± ${(interval[1] - mean).toFixed(digits)}` : '');
}

export function printRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(...cells) {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}
