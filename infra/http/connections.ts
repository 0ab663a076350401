import type { Readable } from 'node:stream';
import { memoize } from 'es-toolkit/function';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, ProxyAgent, type Dispatcher } from 'undici';

/** Each call sets its own deadline, so the default five-minute ones are off. */
const OPTIONS = { headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 10_000 } };
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
const through = memoize((uri: string) =>
  uri === '' ? new Agent(OPTIONS) : new ProxyAgent({ ...OPTIONS, uri, proxyTunnel: false }),
);

/** Through `HTTPS_PROXY` or `HTTP_PROXY`, unless the host is in `NO_PROXY` or is this machine. */
export function connectionsTo(url: string | URL): Dispatcher {
  const { href, hostname } = new URL(url);
  return through(LOOPBACK.test(hostname) ? '' : getProxyForUrl(href));
}

/** Undefined if the stream is longer than `limit`. */
export async function readUpTo(stream: Readable, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
