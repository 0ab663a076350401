// Times what a sandbox adds to a job: an empty command with a small workspace, against the same command on the host.
// Usage: node bench/sandboxes.mjs IMAGE
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareCheckout } from '../scripts/prepare-checkout.mjs';

const [image] = process.argv.slice(2);
if (!image) {
  console.error('Usage: node bench/sandboxes.mjs IMAGE');
  process.exit(2);
}
prepareCheckout();
const require = createRequire(import.meta.url);
const { limitsIn } = require('../dist/core/config/sandbox');
const { gatewayDoorway } = require('../dist/infra/gateway/gateway-server');
const { fileOf } = require('../dist/infra/sandbox/file-tree');
const { SandboxPool } = require('../dist/infra/sandbox/sandbox-pool');

const JOBS = 100;

async function percentiles(job, gapMs) {
  const times = [];
  for (let count = 0; count < JOBS; count++) {
    await sleep(gapMs);
    const began = performance.now();
    await job();
    times.push(performance.now() - began);
  }
  times.sort((a, b) => a - b);
  return { medianMs: Math.round(times[JOBS / 2]), p95Ms: Math.round(times[JOBS * 0.95]) };
}

console.log('host', await percentiles(() => execFileSync('true'), 0));
for (const backend of ['docker', 'bubblewrap']) {
  const pool = new SandboxPool();
  const job = async () => {
    const { exitCode, stderr } = await pool.run({
      environment: { backend, image },
      limits: limitsIn({}),
      ...{ argv: ['true'], stdin: '', env: {}, timeoutMs: 60_000, signal: new AbortController().signal },
      workspace: new Map(
        Array.from({ length: 10 }, (_, index) => [`file-${index}`, fileOf('x'.repeat(2000))]),
      ),
      support: new Map(),
      doorway: gatewayDoorway(() => Promise.reject(new Error('unused'))),
    });
    if (exitCode !== 0) throw new Error(stderr);
  };
  const began = performance.now();
  await job();
  console.log(backend, 'first job', Math.round(performance.now() - began), 'ms');
  console.log(backend, 'back to back', await percentiles(job, 0));
  console.log(backend, '100 ms apart', await percentiles(job, 100));
  await pool.close();
}
