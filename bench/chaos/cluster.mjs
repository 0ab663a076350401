// A Temporal server, MinIO on a disk of its own, and three workers, each of which can be broken and mended.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, signalQuietly } from '../../dist/infra/host/processes.js';
import { awaitDevServer, freePort, spawnDevServer } from '../../dist/infra/temporal/dev-server.js';
import { findTemporalCli } from '../../dist/infra/temporal/find-cli.js';
import { findMinio } from '../../scripts/test-minio.mjs';

export const ROLES = [['--role', 'control'], ...Array(2).fill(['--role', 'rollout', '--slots', '4'])];
export const SECRETS = ['chaos-store-secret', 'sk-chaos-key'];

export async function until(what, check, seconds = 300) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(100))
    if (await check()) return;
  throw new Error(`waited ${seconds} s for ${what}`);
}

export class Cluster {
  workers = [];
  logs = [];
  crashes = 0;
  #started = 0;

  static async open(folder, origin) {
    const cluster = Object.assign(new Cluster(), {
      folder,
      disk: join(folder, 'disk'),
      temporalPort: await freePort(),
    });
    mkdirSync(cluster.disk);
    // Only a disk of its own can be filled, and only root can mount one.
    cluster.hasOwnDisk =
      spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=400m', 'chaos', cluster.disk]).status === 0;
    cluster.env = {
      TEMPORAL_ADDRESS: `127.0.0.1:${cluster.temporalPort}`,
      RATCHET_STORE: 's3://ratchet/chaos',
      AWS_ENDPOINT_URL: `http://127.0.0.1:${await freePort()}`,
      AWS_ACCESS_KEY_ID: 'chaos-user',
      AWS_SECRET_ACCESS_KEY: SECRETS[0],
      RATCHET_KEYS: join(folder, 'keys'),
      RATCHET_HOME: join(folder, 'home'),
      RATCHET_ALLOW_HTTP: origin,
      RATCHET_SANDBOX: 'process',
      OPENAI_BASE_URL: `${origin}/v1`,
    };
    process.on('exit', () => cluster.close());
    await Promise.all([cluster.startTemporal(), cluster.startStore()]);
    return cluster;
  }

  async startTemporal() {
    const folder = join(this.folder, 'temporal');
    mkdirSync(folder, { recursive: true });
    const cli = await findTemporalCli(console.error);
    // The last server's port may not be free yet.
    await until('Temporal', async () => {
      this.temporal = await spawnDevServer(cli, folder, this.temporalPort).catch(() => undefined);
      return (
        this.temporal &&
        awaitDevServer(this.temporal, folder).then(
          () => true,
          () => this.killTemporal(),
        )
      );
    });
  }

  async killTemporal({ losesData } = {}) {
    signalQuietly(this.temporal.pid, 'SIGKILL');
    await until('Temporal to end', () => !isAlive(this.temporal));
    if (losesData) rmSync(join(this.folder, 'temporal'), { recursive: true });
  }

  async startStore() {
    const { AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: user } = this.env;
    const env = {
      MINIO_ROOT_USER: user,
      MINIO_ROOT_PASSWORD: SECRETS[0],
      MINIO_BROWSER: 'off',
      MINIO_UPDATE: 'off',
      HOME: this.folder,
    };
    const start = () =>
      spawn(findMinio(), ['server', join(this.disk, 'data'), '--address', new URL(url).host, '--quiet'], {
        env,
        stdio: 'ignore',
      });
    this.store = start();
    await until('MinIO', () => {
      if (this.store.exitCode !== null) this.store = start();
      return fetch(`${url}/minio/health/cluster`).then(
        ({ ok }) => ok,
        () => false,
      );
    });
  }

  async killStore() {
    this.store.kill('SIGKILL');
    await once(this.store, 'exit');
  }

  fillDisk() {
    try {
      writeFileSync(join(this.disk, 'ballast'), Buffer.alloc(400 * 2 ** 20));
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
  }

  freeDisk() {
    rmSync(join(this.disk, 'ballast'));
  }

  /** Puts a new worker in that place. The one that was there is the caller's to end. */
  async startWorker(place, cli) {
    const name = String(++this.#started);
    const key = `${SECRETS[1]}-${name}`;
    // These processes are short-lived, and the optimising compiler costs them more than it saves.
    const child = spawn(process.execPath, ['--no-opt', cli, 'worker', ...ROLES[place]], {
      env: { ...process.env, ...this.env, OPENAI_API_KEY: key, RATCHET_SECRET_WORKER: key },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const worker = { name, child, log: '', exited: once(child, 'exit') };
    child.stderr.on('data', (text) => (worker.log += text));
    this.logs.push(worker);
    this.workers[place] = worker;
    await until('a worker', () => worker.log.includes('Worker ready') || child.exitCode !== null);
    // As a supervisor would, for a worker that starts while its store or Temporal is still coming back.
    if (child.exitCode !== null) await this.startWorker(place, cli);
  }

  /** As a supervisor would, for a worker that has ended by itself. */
  async replaceCrashed(cli) {
    for (const [place, { child, log }] of this.workers.entries()) {
      const end = child.exitCode ?? child.signalCode;
      if (end === null) continue;
      this.crashes++;
      console.error(`${ROLES[place][1]} worker crashed (${end}): ${log.slice(-2000)}`);
      await this.startWorker(place, cli);
    }
  }

  close() {
    for (const { child } of this.logs) child.kill('SIGKILL');
    this.store?.kill('SIGKILL');
    if (this.temporal) signalQuietly(this.temporal.pid, 'SIGKILL');
    if (this.hasOwnDisk) execFileSync('umount', ['--lazy', this.disk]);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
