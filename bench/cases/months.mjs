// A home that has been used for months: 1,000 runs, most of them copies of one real run's records.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../dist/core/collections.js';
import { CLI } from '../engine/ratchet.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { measure, printHeader, printRow, RATCHET } from './measure.mjs';

const RUNS = 1000;

export async function months() {
  let folder;
  await measure(RATCHET, WORLDS.noisy, {
    slots: 8,
    seed: 1,
    calls: 2000,
    id: 'first',
    whileRunning: (_, place) => (folder = place),
  });
  const timed = (...words) => {
    const began = performance.now();
    const output = execFileSync(process.execPath, [CLI, ...words], { cwd: folder, maxBuffer: 2 ** 30 });
    return [((performance.now() - began) / 1000).toFixed(1), output.toString()];
  };
  const store = join(folder, '.ratchet/store');
  const megabytes = () => (parseInt(execFileSync('du', ['-sk', store])) / 1024).toFixed(1);
  printHeader('Command', 'Seconds', 'Effect');
  const before = megabytes();
  printRow(
    '`gc --keep-days 0`, on one run of 2,000 calls',
    timed('gc', '--keep-days', '0')[0],
    `${before} MB to ${megabytes()} MB`,
  );

  const runs = join(store, 'default/runs');
  const spec = readFileSync(join(runs, 'first/spec'), 'utf8');
  for (const id of range(RUNS - 1).map((number) => `copy-${number}`)) {
    cpSync(join(runs, 'first'), join(runs, id), {
      recursive: true,
      filter: (path) => !/\/(results|spec)$/.test(path),
    });
    writeFileSync(join(runs, id, 'spec'), spec.replace('"id":"first"', `"id":"${id}"`));
  }
  const [seconds, listed] = timed('list');
  printRow('`list`', seconds, `${listed.trim().split('\n').length - 1} runs`);
  printRow('`status`', timed('status')[0], 'the latest of them');
}
