import { once } from 'node:events';
import { createServer } from 'node:http';
import { seededRandom } from '../../dist/core/random.js';
import { taskNumber } from './worlds.mjs';

const LATENCY_CAP = 12;

/** Log-normal with σ = 1, capped at twelve times the mean. */
export function latency(meanMs, random) {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return meanMs * Math.min(LATENCY_CAP, Math.exp(normal - 0.5));
}

/** Serves a world's agent and proposer hooks on loopback. `calls` is its own account of what it was asked. */
export async function serveWorld(firstWorld, firstOptions = {}) {
  const calls = [];
  let world, random, latencyMs;
  const restart = (next, options) => {
    [world, random, latencyMs] = [next, seededRandom('world', options.seed ?? 0), options.latencyMs ?? 0];
    calls.length = 0;
  };
  restart(firstWorld, firstOptions);
  const answer = (role, { task, evidence, rendered, output }) => {
    if (role === 'scorer') return [{ ms: 0 }, { score: Number(output) }];
    const number = taskNumber((task ?? evidence[0].task).input);
    const call = { role, task: number, began: Date.now(), ms: latency(latencyMs, random) };
    calls.push(call);
    if (role === 'proposer') return [call, { proposal: world.propose(rendered, number, random) }];
    const score = world.score(rendered, number, random);
    return [call, { output: world.graded ? String(score) : score ? 'pass' : 'fail' }];
  };
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => {
      const [{ ms }, reply] = answer(request.url.slice(1), JSON.parse(body));
      const send = () => response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
      if (ms > 0) setTimeout(send, ms);
      else send();
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    calls,
    restart,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** From the first call's start to the last one's end. */
export function secondsOf(calls) {
  return calls.reduce((last, { began, ms }) => Math.max(last, began + ms - calls[0].began), 0) / 1000;
}

export function busyShare(calls, slots, seconds = secondsOf(calls)) {
  return calls.reduce((total, { ms }) => total + ms, 0) / (1000 * slots * seconds);
}

/** The longest time for which under half of the slots were busy, between the first call's start and the last one's. */
export function longestDip(calls, slots) {
  const edges = calls
    .flatMap(({ began, ms }) => [
      [began, 1],
      [began + ms, -1],
    ])
    .sort(([a], [b]) => a - b);
  let [busy, since, longest] = [0, calls[0].began, 0];
  for (const [at, change] of edges.filter(([time]) => time <= calls.at(-1).began)) {
    if (busy < slots / 2) longest = Math.max(longest, at - since);
    else since = at;
    busy += change;
  }
  return longest / 1000;
}

/** Between two shares of the run's length. */
export function busyBetween(calls, slots, ...shares) {
  const [from, to] = shares.map((share) => calls[0].began + 1000 * share * secondsOf(calls));
  const within = ({ began, ms }) => Math.max(0, Math.min(to, began + ms) - Math.max(from, began));
  return calls.reduce((total, call) => total + within(call), 0) / (slots * (to - from));
}
