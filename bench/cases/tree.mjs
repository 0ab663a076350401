// Tree search: how much sooner it ends with more slots, and what an archive adds.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoize } from 'es-toolkit/function';
import { runCommand } from '../engine/ratchet.mjs';
import { growInMemory } from '../engine/tree-in-memory.mjs';
import { exampleWorld } from '../worlds/tree-examples.mjs';
import { LANDSCAPES } from '../worlds/landscapes.mjs';
import { overSeeds, printHeader, printRow, shown } from './measure.mjs';

/** Its proposer and evaluator are a simulation that takes 1 s a call. */
export async function tree({ seeds = 1 }) {
  const hooks = createServer(async (request, response) => {
    const [{ node, rendered }] = await Promise.all([json(request), sleep(1000)]);
    response.end(JSON.stringify(node ? { proposal: String(node) } : { score: Math.sin(rendered) }));
  });
  await once(hooks.listen(0, '127.0.0.1'), 'listening');
  const hook = { http: `http://127.0.0.1:${hooks.address().port}` };
  const secondsAt = async (concurrency, seed) => {
    const config = {
      method: 'tree',
      goal: 'Score well.',
      artifacts: { program: {} },
      proposer: hook,
      evaluator: hook,
      tree: { nodes: 40 },
      concurrency,
      seed,
    };
    const { began, ended } = await runCommand({ 'ratchet.json': config });
    return (ended - began) / 1000;
  };
  const { one, eight } = await overSeeds(seeds, async (seed) => ({
    one: await secondsAt(1, seed),
    eight: await secondsAt(8, seed),
  }));
  hooks.closeAllConnections();
  hooks.close();
  printHeader('40 nodes, whole command: seconds at 1 slot', 'At 8 slots', 'Ratio');
  printRow(shown(one, 1), shown(eight, 1), (one.mean / eight.mean).toFixed(1));
}

const growPlain = memoize((key) => growInMemory(...key), {
  getCacheKey: ([{ name }, options]) => JSON.stringify([name, options]),
});

/** Each seed gives both searches the same drafts, so the difference is paired. */
function compare(world, seeds, options, changes) {
  const archive = { features: world.features, ...changes };
  return overSeeds(seeds, async (seed) => {
    const plain = await growPlain([world, { ...options, seed }]);
    const kept = await growInMemory(world, { ...options, seed, archive });
    return {
      plain: plain.best,
      archive: kept.best,
      gain: kept.best - plain.best,
      plainNodes: plain.nodes,
      archiveNodes: kept.nodes,
    };
  });
}

const VARIANTS = [
  { islands: 1 },
  { islands: 4 },
  { bins: 4 },
  { bins: 16 },
  { migrateEvery: 25 },
  { migrateEvery: 100 },
];

/** The best score at equal nodes, and then the gain with each default halved and doubled. */
export async function archive({ seeds = 12 }) {
  printHeader('Landscape', 'Nodes', 'Plain tree', 'Archive', 'Difference');
  for (const world of LANDSCAPES) {
    for (const nodes of [100, 400]) {
      const found = await compare(world, seeds, { nodes, slots: 4 });
      printRow(world.name, nodes, ...[found.plain, found.archive, found.gain].map((each) => shown(each, 3)));
    }
  }
  const deceptive = LANDSCAPES.slice(0, 2);
  printHeader('Difference at 400 nodes', ...deceptive.map(({ name }) => name));
  for (const changes of VARIANTS) {
    const gains = [];
    for (const world of deceptive)
      gains.push(shown((await compare(world, seeds, { nodes: 400, slots: 4 }, changes)).gain, 3));
    printRow(Object.entries(changes).flat().join(' '), ...gains);
  }
}

/** The examples as they are, with `archive: {}`. Digits needs scikit-learn. */
export async function archiveExamples({ seeds = 12, examples = ['circle-packing', 'digits'] }) {
  printHeader('Example', 'Plain tree', 'Archive', 'Difference', 'Nodes: plain', 'Archive');
  for (const name of examples) {
    const world = exampleWorld(name);
    try {
      const found = await compare(world, seeds, world.options);
      const scores = [found.plain, found.archive, found.gain].map((each) => shown(each, 4));
      printRow(name, ...scores, found.plainNodes.mean.toFixed(1), found.archiveNodes.mean.toFixed(1));
    } catch (error) {
      printRow(name, `not run: ${error.message}`);
    } finally {
      world.close();
    }
  }
}
