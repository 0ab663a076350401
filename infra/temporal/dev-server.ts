import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { createConnection, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OperationError } from '../../core/errors';
import { isAlive, markOf, signalQuietly, type ProcessMark } from '../host/processes';
import { canIsolate, spawnIsolated } from './isolation';

export interface DevServer extends ProcessMark {
  port: number;
}

/** The defaults pace task processing for a shared cluster, which costs 100 ms an activity. */
const TUNING = [
  'history.transferProcessorMaxPollRPS=2000',
  'history.timerProcessorMaxPollRPS=2000',
  // Past this many events during one workflow task, the task fails and is replayed. A wide search has 100 in two seconds.
  'history.maximumBufferedEventsBatch=4000',
  'system.enableActivityEagerExecution=true',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
];
/** These survive a killed process. A power cut can lose the last commits, which the journal then replays. */
const PRAGMAS = ['journal_mode=WAL', 'synchronous=NORMAL'];
const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 500;

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Detached, since other processes in the same home may outlive this one. */
export async function spawnDevServer(
  cli: string,
  folder: string,
  port: number,
  extra: string[] = [],
): Promise<DevServer> {
  // The server sets up its schema only in a missing file, so one from an interrupted first start must go.
  if (!existsSync(join(folder, 'initialised'))) {
    for (const suffix of ['', '-wal', '-shm'])
      await rm(join(folder, `temporal.db${suffix}`), { force: true });
  }
  const log = openSync(join(folder, 'server.log'), 'w');
  const args = [
    ...['server', 'start-dev'],
    ...['--headless', '--ip', '127.0.0.1', '--port', String(port), '--log-level', 'error'],
    ...['--db-filename', join(folder, 'temporal.db')],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...TUNING.flatMap((setting) => ['--dynamic-config-value', setting]),
    ...extra,
  ];
  const { PATH, HOME, GOMAXPROCS, GOGC = '300' } = process.env;
  const how = {
    detached: true,
    stdio: ['ignore' as const, log, log],
    // Its heap is small, so collecting it less often costs little memory.
    env: { PATH, HOME, GOMAXPROCS, GOGC },
  };
  const start = async (): Promise<ChildProcess> => {
    if (canIsolate()) return spawnIsolated([cli, ...args], port, how);
    const child = spawn(cli, args, how);
    await once(child, 'spawn');
    return child;
  };
  const child = await start().finally(() => closeSync(log));
  child.unref();
  return { pid: child.pid ?? 0, started: 'exited', ...markOf(child.pid ?? 0), port };
}

export async function awaitDevServer(
  server: DevServer,
  folder: string,
  timeoutMs = START_TIMEOUT_MS,
): Promise<void> {
  const log = (): string => readFileSync(join(folder, 'server.log'), 'utf8');
  const deadline = Date.now() + timeoutMs;
  while (isAlive(server) && Date.now() < deadline) {
    // It prints its address once its schema and namespace exist.
    if (log().includes(`:${server.port}\n`) && (await isListening(server.port))) {
      return writeFile(join(folder, 'initialised'), '');
    }
    await sleep(25);
  }
  throw new OperationError(`The Temporal server in ${folder} did not start:\n${log().trim().slice(-800)}`);
}

export async function stopDevServer(server: DevServer): Promise<void> {
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  if (isAlive(server)) signalQuietly(server.pid, 'SIGTERM');
  while (isAlive(server)) {
    // Its graceful stop waits seconds for pollers that are gone, and its database survives a kill.
    if (Date.now() > deadline) signalQuietly(server.pid, 'SIGKILL');
    await sleep(20);
  }
}

async function isListening(port: number): Promise<boolean> {
  const socket = createConnection(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}
