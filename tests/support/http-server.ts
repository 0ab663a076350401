import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterTest } from './cleanup';

/** A loopback server for one test. `answer` returns `{json}` or `{body}`, with any `status` and `headers`. */
export async function httpServer(answer) {
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const isForm = request.headers['content-type']?.includes('form-urlencoded');
    const json = raw && (isForm ? Object.fromEntries(new URLSearchParams(raw)) : JSON.parse(raw));
    const reply = await answer({ url: request.url, headers: request.headers, json });
    if (reply.hangUp) return request.socket.destroy();
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(reply.body ?? JSON.stringify(reply.json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
