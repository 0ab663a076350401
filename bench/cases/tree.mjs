// How much sooner a tree search ends with more slots. Its proposer and evaluator are a simulation that takes 1 s a call.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCommand } from '../engine/ratchet.mjs';
import { overSeeds, printHeader, printRow, shown } from './measure.mjs';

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
