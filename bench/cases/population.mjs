// Whether breeding raises the true accuracy of the example's simulated debaters, and how quickly a large population is served.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { GenesisLedger, GenomeBreeder } from '../../dist/client/index.js';
import { sum } from 'es-toolkit/math';
import { range } from '../../dist/core/collections.js';
import { promptOf } from '../../dist/methods/population/expression.js';
import { freePort } from '../../dist/infra/temporal/dev-server.js';
import { accuracyOf } from '../../examples/debate/debaters.mjs';
import { CLI, runCommand, scratchFolder } from '../engine/ratchet.mjs';
import { overSeeds, printHeader, printRow, shown } from './measure.mjs';

const EXAMPLE = fileURLToPath(new URL('../../examples/debate', import.meta.url));

async function accuracies(selection, seed) {
  const config = {
    name: 'bred',
    method: 'population',
    data: { path: join(EXAMPLE, 'products.csv') },
    agent: { module: join(EXAMPLE, 'debaters.mjs#debater') },
    scorer: 'number',
    population: { selection },
    budget: { calls: 20_000 },
    confirm: false,
    seed,
  };
  const home = scratchFolder();
  await runCommand({ 'ratchet.json': config }, { env: { RATCHET_HOME: home } });
  const { lives, events } = await new GenesisLedger({ home, library: 'bred' }).chronicle();
  const mean = (genomes) => sum(genomes.map((genome) => accuracyOf(promptOf(genome)))) / genomes.length;
  const first = mean(events.filter(({ origin }) => origin === 'founder').map(({ genome }) => genome));
  const last = mean([...lives.values()].filter(({ alive }) => alive));
  return { first, last, rise: last - first };
}

export async function breeding({ seeds = 5 }) {
  printHeader(
    'Selection',
    `Mean true accuracy of the founders, ${seeds} seeds`,
    'After 10 generations',
    'Rise',
  );
  for (const selection of ['tournament', 'none']) {
    const { first, last, rise } = await overSeeds(seeds, (seed) => accuracies(selection, seed));
    printRow(selection, shown(first), shown(last), shown(rise));
  }
}

/** 100 generations of 100, written straight to a ledger. */
async function storeGenomes(home) {
  const [ledger, breeder] = [new GenesisLedger({ home, library: 'large' }), new GenomeBreeder()];
  const ends = [];
  let births = range(100).map(() => breeder.found('Answer.', 'hook'));
  for (const generation of range(100)) {
    const genomes = births.map(({ genome }) =>
      Object.assign(genome, { debates: 5, fitness: accuracyOf(promptOf(genome)) }),
    );
    await ledger.record([
      ...births.flatMap(({ events }) => events),
      { kind: 'debate_end', debate: `d${generation}`, debaters: [], success: true },
    ]);
    ends.push(genomes.reduce((best, next) => (next.fitness > best.fitness ? next : best)).id);
    births = range(100).map(() => breeder.breed(breeder.select(genomes, 2)));
  }
  return [ends[0], ends.at(-1)];
}

export async function routes() {
  const [home, port] = [scratchFolder(), await freePort()];
  const [founder, latest] = await storeGenomes(home);
  const server = spawn(process.execPath, [CLI, 'serve', '--port', String(port)], {
    env: { ...process.env, RATCHET_HOME: home },
    stdio: 'ignore',
  });
  const time = async (path) => {
    const began = performance.now();
    const response = await fetch(`http://127.0.0.1:${port}${path}`);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    await response.arrayBuffer();
    return performance.now() - began;
  };
  try {
    while (server.exitCode === null && !(await time('/healthz').catch(() => 0))) await sleep(200);
    printHeader('Route, with 10,000 genomes, all alive', 'Median of 20, ms', 'Slowest');
    printRow('The first request, which reads the ledger', '', (await time('/api/genesis/stats')).toFixed(0));
    const paths = [
      'stats',
      'genomes?limit=200',
      'genomes/top?limit=50',
      `genomes/${latest}`,
      `lineage/${latest}?max_depth=50`,
      `descendants/${founder}?max_depth=20`,
      'events?limit=100&event_type=spawn',
      'tree/d1',
      'population',
    ];
    for (const path of paths) {
      const times = [];
      while (times.length < 20) times.push(await time(`/api/genesis/${path}`));
      times.sort((a, b) => a - b);
      printRow(path.replace(/[\da-f]{12}/, 'ID'), times[10].toFixed(0), times[19].toFixed(0));
    }
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}
