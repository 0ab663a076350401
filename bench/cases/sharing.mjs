// Runs and workers on one key, against a provider whose rate limit nobody has told them.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../../dist/core/collections.js';
import { withCluster } from '../engine/cluster.mjs';
import { runCommand } from '../engine/ratchet.mjs';
import { printHeader, printRow } from './measure.mjs';

const PER_SECOND = 20;
const LATENCY_MS = 300;
const WINDOW_SECONDS = 10;

/** Each gives a function that says how many seconds a request has to wait, or 0 if it may go. */
const LIMITS = {
  'a bucket of one second'() {
    let [level, at] = [PER_SECOND, Date.now()];
    return () => {
      [level, at] = [Math.min(PER_SECOND, level + ((Date.now() - at) * PER_SECOND) / 1000), Date.now()];
      return level >= 1 ? (level--, 0) : 1;
    };
  },
  [`windows of ${WINDOW_SECONDS} s`]() {
    const used = new Map();
    return () => {
      const window = Math.floor(Date.now() / 1000 / WINDOW_SECONDS);
      used.set(window, (used.get(window) ?? 0) + 1);
      return used.get(window) <= PER_SECOND * WINDOW_SECONDS
        ? 0
        : Math.ceil((window + 1) * WINDOW_SECONDS - Date.now() / 1000);
    };
  },
};

async function serveLimited(waitFor) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const wait = waitFor();
    requests.push({ at: Date.now(), isRefused: wait > 0, run: messages.at(-1).content.split(' ')[0] });
    if (wait > 0)
      return response
        .writeHead(429, { 'retry-after': wait })
        .end('{"error": {"message": "Rate limit reached"}}');
    await sleep(LATENCY_MS);
    const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'yes' } }];
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ choices, usage: { prompt_tokens: 9, completion_tokens: 1 } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    requests,
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function evaluate(name, tasks, concurrency, origin, env) {
  const config = {
    name,
    data: {
      rows: range(tasks).map((row) => ({ input: `${name} ${row}`, expected: 'yes' })),
      split: { train: 1 },
    },
    artifacts: { prompt: { initial: 'Answer.' } },
    agent: { model: 'openai/limited', baseUrl: `${origin}/v1` },
    concurrency,
    budget: { calls: tasks },
  };
  return runCommand({ 'ratchet.json': config }, { env, words: ['eval', '--split', 'train'] });
}

const secondsOf = (requests) => (requests.at(-1).at - requests[0].at) / 1000;

export async function sharing() {
  printHeader(
    'Limit',
    'Share of it used',
    'Requests refused',
    'A small run alone, seconds',
    'Beside the large one',
  );
  const workers = [['--role', 'control'], ...Array(2).fill(['--role', 'rollout', '--slots', '40'])];
  for (const [name, limit] of Object.entries(LIMITS)) {
    const { requests, origin, close } = await serveLimited(limit());
    await withCluster(workers, origin, async (env) => {
      await evaluate('alone', 60, 2, origin, env);
      await Promise.all([
        evaluate('large', 1200, 64, origin, env),
        sleep(15_000).then(() => evaluate('small', 60, 2, origin, env)),
      ]);
    }).finally(close);
    const of = (run) => requests.filter((request) => request.run === run);
    // From the first refusal on, so that the burst which an idle provider allows doesn't count.
    const limited = requests.slice(requests.findIndex(({ isRefused }) => isRefused));
    const passed = limited.filter(({ isRefused }) => !isRefused).length;
    const percent = (share) => `${(100 * share).toFixed(0)}%`;
    printRow(
      name,
      percent(passed / secondsOf(limited) / PER_SECOND),
      percent(1 - passed / limited.length),
      secondsOf(of('alone')).toFixed(1),
      secondsOf(of('small')).toFixed(1),
    );
  }
}
