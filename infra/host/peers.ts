// Who is at the other end of a loopback connection. Linux lists each socket with its owner.
import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';

/** Empty on other systems. */
export const SOCKET_TABLES = ['/proc/net/tcp', '/proc/net/tcp6'].filter((table) => existsSync(table));

/** A table is not read in one piece, so a row can be missed while other sockets open and close. */
const READS = 3;

/** Whether this process's user, or root, made the connection. */
export function isOwnConnection({ localPort, remotePort }: Socket, tables = SOCKET_TABLES): boolean {
  const portOf = (address = ''): number => parseInt(address.slice(-4), 16);
  for (let read = 0; read < READS; read++) {
    const peers = tables
      .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
      .map((row) => row.trim().split(/\s+/))
      .filter(([, local, remote]) => portOf(local) === remotePort && portOf(remote) === localPort)
      .map((columns) => ({ uid: Number(columns[7]), inode: columns[9] }));
    // A socket that has been closed has no inode, and may be listed as root's.
    if (peers.length > 0)
      return peers.every(({ uid, inode }) => inode !== '0' && [0, process.getuid?.()].includes(uid));
  }
  return false;
}
