import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export async function run(program, args, input = '') {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 26, timeout: 600_000 });
  running.child.stdin.on('error', () => undefined).end(input);
  return (await running).stdout;
}

export const kubectl = (...args) => run('kubectl', args);

export const create = (...items) =>
  run('kubectl', ['create', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

export const loadImages = (...names) =>
  run('bash', ['-c', 'set -o pipefail; docker save "$@" | ctr -n k8s.io images import -', 'bash', ...names]);

export async function until(what, seconds, check, everyMs = 1000) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(everyMs)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`waited ${seconds} s for ${what}`);
}

export async function pods(selector) {
  const { items } = JSON.parse(await kubectl('get', 'pods', '--output=json', `--selector=${selector}`));
  return items.map(({ metadata, status }) => ({ name: metadata.name, address: status.podIP }));
}

/** Enough to see why a check failed, since the cluster ends with it. */
export async function describeCluster() {
  const tell = (...args) => kubectl(...args).catch((error) => error.message);
  const parts = await Promise.all([
    tell('get', 'pods', '--output=wide'),
    tell('get', 'events', '--field-selector=type=Warning'),
    tell('logs', '--selector=app.kubernetes.io/name', '--all-containers', '--prefix', '--ignore-errors'),
  ]);
  return parts.join('\n');
}
