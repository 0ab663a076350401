// A program that runs beside the dev server, in its network namespace. It is handed a port of the host's loopback, and
// forwards only the connections that the server's owner makes. Its arguments are the server's process id and port, and
// the host's socket tables.
import { connect, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { isOwnConnection } from '../host/peers';

const [pid, port, ...tables] = process.argv.slice(2);
// The kernel kills it when the server exits, unless that was before it could ask for this.
if (process.ppid !== Number(pid)) process.exit();

function forward(client: Socket): void {
  if (!isOwnConnection(client, tables)) return void client.destroy();
  const server = connect({ host: '127.0.0.1', port: Number(port), noDelay: true });
  pipeline(client.setNoDelay(), server, client, () => undefined);
}

process.once('message', (_, listener) => {
  (listener as Server).on('connection', forward);
  process.send?.('listening');
});
