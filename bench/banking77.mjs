// Evolves the keyword router, or a model's prompt, on ten intents of Banking77 (PolyAI, CC BY 4.0).
// Usage: node bench/banking77.mjs TRAIN_CSV [BASE_URL MODEL [CALLS [POOL_SIZE]]]
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { prepareCheckout, root } from '../scripts/prepare-checkout.mjs';

const [file, baseUrl, model, calls = 1200, poolSize = 4] = process.argv.slice(2);
if (!file || Boolean(baseUrl) !== Boolean(model)) {
  console.error('Usage: node bench/banking77.mjs TRAIN_CSV [BASE_URL MODEL [CALLS [POOL_SIZE]]]');
  process.exit(2);
}
prepareCheckout();
const { evolve, readTasks } = createRequire(import.meta.url)('../dist/client');

const { tasks } = await readTasks(file);
const intents = [...new Set(tasks.map((task) => task.expected))].slice(0, 10);
const rows = tasks
  .filter((task) => intents.includes(task.expected))
  .map(({ input, expected }) => ({ input, expected }));

const router = join(root, 'examples/ticket-router/router.mjs');
const roles = model
  ? {
      artifacts: {
        prompt: {
          strategy: 'append-rules',
          initial: `Classify the bank customer's message. Reply with exactly one of these labels and nothing else: ${intents.join(', ')}.\n`,
        },
      },
      agent: { model, baseUrl, temperature: 0, maxTokens: 16 },
      scorer: 'exact',
      proposer: 'examples',
      concurrency: 2,
      budget: { calls: Number(calls) },
      search: { poolSize: Number(poolSize) },
    }
  : {
      artifacts: { router: { strategy: 'append-rules' } },
      agent: { module: `${router}#route` },
      proposer: { module: `${router}#propose` },
    };

const home = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
const result = await evolve({ name: 'banking77', data: { rows }, ...roles }, { home });
rmSync(home, { recursive: true });
console.log(JSON.stringify({ rows: rows.length, intents, ...result }, null, 2));
