// Kills a run and its Temporal server with SIGKILL, runs the same command again, and times the first new call.
// The hooks are a simulation served from this process. Usage: node bench/recovery.mjs
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareCheckout, root } from '../scripts/prepare-checkout.mjs';

prepareCheckout();
let calls = 0;
const hooks = createServer(async (request, response) => {
  const { task, evidence, rendered } = await json(request);
  calls++;
  await sleep(100);
  const rule = `rule ${Number((task ?? evidence[0].task).input) % 40}.`;
  response.end(JSON.stringify(task ? { output: String(rendered.includes(rule)) } : { proposal: rule }));
}).listen(0, '127.0.0.1');
await once(hooks, 'listening');

const hook = { http: `http://127.0.0.1:${hooks.address().port}` };
const config = {
  data: { rows: Array.from({ length: 200 }, (_, input) => ({ input, expected: 'true' })) },
  artifacts: { rules: { strategy: 'append-rules' } },
  agent: hook,
  proposer: hook,
  budget: { calls: 600 },
};

for (const killAt of [40, 200, 400]) {
  const cwd = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
  writeFileSync(join(cwd, 'ratchet.json'), JSON.stringify(config));
  const run = () =>
    spawn(process.execPath, [join(root, 'dist/cli/main.js'), 'run', '--json'], {
      cwd,
      stdio: ['ignore', 'pipe', 'ignore'],
    });

  calls = 0;
  const first = run();
  while (calls < killAt) await sleep(5);
  first.kill('SIGKILL');
  process.kill(JSON.parse(readFileSync(join(cwd, '.ratchet/temporal/server.json'))).pid, 'SIGKILL');
  await once(first, 'close');

  const [before, began, result] = [calls, Date.now(), json(run().stdout)];
  while (calls === before) await sleep(5);
  const secondsToFirstCall = (Date.now() - began) / 1000;
  const { status, usage, concurrency } = await result;
  console.log(
    JSON.stringify({
      killAt,
      secondsToFirstCall,
      status,
      calls: usage.calls,
      repeated: calls - usage.calls,
      concurrency,
    }),
  );
  rmSync(cwd, { recursive: true });
}
hooks.close();
