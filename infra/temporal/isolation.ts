// The dev server has no authentication, on any of its ports. So it gets a network of its own, with one guarded way in.
import { spawn, spawnSync, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { BUILD } from '../host/package-files';
import { SOCKET_TABLES } from '../host/peers';

const UNSHARE = ['--map-root-user', '--net', 'sh', '-c'];
const LOOPBACK_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up';
const WHILE_PARENT_LIVES = 'setpriv --pdeathsig KILL';
const PROXY = join(BUILD, 'infra/temporal/owner-proxy.js');
/** After the three standard streams and the channel to the proxy. */
const FIRST_TABLE = 4;

/** False on other systems than Linux, and where user namespaces are forbidden, as they are in most containers. */
export function canIsolate(): boolean {
  const probe = `${LOOPBACK_UP} && ${WHILE_PARENT_LIVES} true`;
  return SOCKET_TABLES.length > 0 && spawnSync('unshare', [...UNSHARE, probe]).status === 0;
}

/** The child becomes the command itself, so its process id is the server's, and the proxy dies with it. */
export async function spawnIsolated(
  command: readonly string[],
  port: number,
  options: Omit<SpawnOptions, 'stdio'> & { stdio: ('ignore' | number)[] },
): Promise<ChildProcess> {
  const listener = createServer((early) => early.destroy()).listen(port, '127.0.0.1');
  await once(listener, 'listening');
  // Opened here, they go on showing the host's sockets inside the namespace.
  const tables = SOCKET_TABLES.map((table) => openSync(table, 'r'));
  try {
    const paths = tables.map((_, index) => `/proc/self/fd/${FIRST_TABLE + index}`).join(' ');
    const script = `${LOOPBACK_UP}; ${WHILE_PARENT_LIVES} "$0" "$1" $$ ${port} ${paths} & shift; exec "$@" 3>&-`;
    const child = spawn('unshare', [...UNSHARE, script, process.execPath, PROXY, ...command], {
      ...options,
      stdio: [...options.stdio, 'ipc', ...tables],
    });
    child.send('listen', listener, () => undefined);
    await Promise.race([once(child, 'message'), once(child, 'disconnect')]);
    if (child.connected) child.disconnect();
    return child;
  } finally {
    listener.close();
    for (const table of tables) closeSync(table);
  }
}
