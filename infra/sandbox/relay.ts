// Lets a sandbox with no network reach the worker: a small program inside listens on the sandbox's own loopback,
// and carries each connection over its stdin and stdout. Its first line is its port. After that a line is
// "ID BASE64" for data, or "ID " when the connection has closed.
import { createInterface } from 'node:readline';
import { Duplex, type Readable, type Writable } from 'node:stream';

const IN_PYTHON = `
import binascii, os, select, socket
server = socket.socket()
server.bind(("127.0.0.1", 0))
server.listen(64)
out = os.fdopen(1, "wb")
def say(line):
    out.write(line + b"\\n")
    out.flush()
say(b"%d" % server.getsockname()[1])
clients, count, pending = {}, 0, b""
while True:
    for source in select.select([0, server, *clients.values()], [], [])[0]:
        if source is server:
            count += 1
            clients[b"%d" % count] = server.accept()[0]
        elif source == 0:
            data = os.read(0, 1 << 16)
            if not data:
                raise SystemExit
            *lines, pending = (pending + data).split(b"\\n")
            for key, body in (line.split(b" ") for line in lines):
                try:
                    clients[key].sendall(binascii.a2b_base64(body)) if body else clients[key].shutdown(2)
                except (KeyError, OSError):
                    pass
        else:
            key = next(key for key in clients if clients[key] is source)
            try:
                data = source.recv(1 << 16)
            except OSError:
                data = b""
            say(key + b" " + binascii.b2a_base64(data).strip())
            if not data:
                clients.pop(key).close()
`;

const IN_NODE = `
const clients = new Map();
let count = 0;
const server = require("net").createServer((socket) => {
  const key = String(++count);
  clients.set(key, socket);
  socket.on("data", (data) => console.log(key + " " + data.toString("base64"))).on("error", () => {});
  socket.on("close", () => clients.delete(key) && console.log(key + " "));
}).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
require("readline").createInterface({ input: process.stdin }).on("close", () => process.exit()).on("line", (line) => {
  const [key, body] = line.split(" ");
  body ? clients.get(key)?.write(Buffer.from(body, "base64")) : clients.get(key)?.end();
});
`;

/** Reports no port, and waits as a relay would until the worker is gone. */
export const NO_RELAY_SCRIPT = 'echo; while read -r _; do :; done';

/** It runs on whichever of Python and Node the image has. It ends when its stdin does. */
export const RELAY_SCRIPT = `
command -v python3 >/dev/null && python3 -I -S -c '${IN_PYTHON}' && exit
command -v node >/dev/null && node -e '${IN_NODE}' && exit
${NO_RELAY_SCRIPT}`;

const MOST_CONNECTIONS = 256;

/** The worker's end. */
export class Relay {
  /** Undefined if no relay runs. */
  readonly port: Promise<number | undefined>;
  onConnection = (connection: Duplex): unknown => connection.destroy();
  private readonly connections = new Map<string, Duplex>();

  constructor(
    input: Readable,
    private readonly output: Writable,
  ) {
    const lines = createInterface({ input }).on('error', () => undefined);
    output.on('error', () => undefined);
    this.port = new Promise((resolve) => {
      lines.once('close', () => resolve(undefined));
      lines.once('line', (port) => {
        resolve(Number(port) || undefined);
        lines.on('line', (line) => this.receive(line));
      });
    });
  }

  /** Ends a job's connections. */
  reset(): void {
    this.onConnection = (connection) => connection.destroy();
    for (const connection of this.connections.values()) connection.destroy();
  }

  private receive(line: string): void {
    const [key = '', body = ''] = line.split(' ');
    if (body === '') this.connections.get(key)?.destroy();
    else if (this.connections.has(key) || this.connections.size < MOST_CONNECTIONS) {
      (this.connections.get(key) ?? this.open(key)).push(Buffer.from(body, 'base64'));
    }
  }

  private open(key: string): Duplex {
    const connection = new Duplex({
      read: () => undefined,
      write: (chunk: Buffer, _, done) => {
        if (chunk.length > 0) this.output.write(`${key} ${chunk.toString('base64')}\n`);
        done();
      },
    });
    connection.on('error', () => undefined).on('finish', () => connection.destroy());
    connection.on('close', () => {
      this.connections.delete(key);
      this.output.write(`${key} \n`);
    });
    this.connections.set(key, connection);
    this.onConnection(connection);
    return connection;
  }
}
