import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, OutageError, required } from '../../core/errors';
import { signalQuietly } from '../host/processes';
import { NO_RELAY_SCRIPT, Relay, RELAY_SCRIPT } from './relay';
import type { Cell } from './sandbox';

/**
 * Descriptor 4 comes from the worker. When the worker dies it closes, and the whole group is killed.
 * Output goes through `cat` because Node gives a child sockets, on which opening /dev/stdout fails.
 */
const SUPERVISOR = `
(trap '' TERM; read -r _ <&4; kill -9 0) >/dev/null 2>&1 3<&- &
{ "$@" 2>&1 >&5 4<&- 5>&- | (trap '' TERM; exec cat >&2 3<&- 5>&-); } 5>&1 | (trap '' TERM; exec cat 3<&-)`;

const EXIT_NOTICED_MS = 200;

/** Starts the relay on descriptor 3, and then runs `script` without that descriptor. */
export function withRelay(script: string, wanted: boolean): string {
  return `(${wanted ? RELAY_SCRIPT : NO_RELAY_SCRIPT}) <&3 >&3 2>/dev/null &\nexec 3<&-\n${script}`;
}

/** Runs a cell's command in a process group of its own. */
export async function spawnCell(argv: string[], options: SpawnOptions): Promise<Cell & { pid: number }> {
  const child = spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', ...argv], {
    ...options,
    detached: true,
    stdio: Array<'pipe'>(5).fill('pipe'),
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new OutageError(`a sandbox could not be started: ${messageOf(error)}`);
  });
  const exited = new Promise((resolve) => child.on('exit', resolve));
  const pid = required(child.pid, 'pid');
  const channel = child.stdio[3] as Duplex;
  return {
    pid,
    shell: {
      stdin: required(child.stdin, 'stdin'),
      stdout: required(child.stdout, 'stdout'),
      stderr: required(child.stderr, 'stderr'),
    },
    relay: new Relay(channel, channel),
    async assertAlive() {
      // No job can signal the supervisor across a PID namespace, so someone on the host has.
      await Promise.race([exited, sleep(EXIT_NOTICED_MS)]);
      if (child.signalCode)
        throw new OutageError(`the sandbox was ended from outside, by ${child.signalCode}`);
    },
    destroy() {
      signalQuietly(-pid, 'SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
      return Promise.resolve();
    },
  };
}
