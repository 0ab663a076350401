import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { EmbeddedServer } from '../../dist/infra/temporal/embedded-server.js';
import { CLI, scratchFolder } from './ratchet.mjs';

/** Runs `work` with the variables of a cluster on this machine: a Temporal server and a process for each of `workers`. */
export async function withCluster(workers, origin, work) {
  const server = await EmbeddedServer.join(scratchFolder(), undefined, console.error);
  const env = {
    TEMPORAL_ADDRESS: server.address,
    RATCHET_STORE: pathToFileURL(scratchFolder()).href,
    RATCHET_ALLOW_HTTP: origin,
  };
  const children = workers.map((flags) =>
    spawn(process.execPath, [CLI, 'worker', ...flags], {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    }),
  );
  const exits = children.map((child) => once(child, 'exit'));
  try {
    await Promise.all(children.map(untilReady));
    return await work(env);
  } finally {
    for (const child of children) child.kill();
    await Promise.all(exits);
    await server.leave();
  }
}

function untilReady(child) {
  let log = '';
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => (log += text).includes('Worker ready') && resolve());
    child.on('exit', () => reject(new Error(`A worker exited:\n${log}`)));
  });
}
