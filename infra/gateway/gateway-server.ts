import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { isRecord, parseJson } from '../../core/json';
import { readUpTo } from '../http/connections';
import type { Doorway } from '../sandbox/sandbox';
import { ROUTES, type Route } from './dialects';

export interface GatewayRequest {
  route: Route;
  headers: Record<string, string>;
  body: Record<string, unknown>;
}

/** Whole, even if it was a stream, since it is journalled before the agent sees any of it. */
export interface GatewayReply {
  status: number;
  contentType: string;
  body: string;
}

const MOST_REQUEST_BYTES = 32 * 1024 * 1024;
const PASSED_HEADERS = ['anthropic-version', 'anthropic-beta', 'openai-beta'];

export function refusal(status: number, message: string): GatewayReply {
  const error = { type: 'invalid_request_error', message: `Ratchet's gateway: ${message}` };
  return { status, contentType: 'application/json', body: JSON.stringify({ type: 'error', error }) };
}

/** The model APIs as one job sees them. It listens on no port of the worker, and forwards nothing but `ROUTES`. */
export function gatewayDoorway(answer: (request: GatewayRequest) => Promise<GatewayReply>): Doorway {
  // Where a sandbox shares the host's network, other programs can reach its port.
  const token = `ratchet-${randomUUID()}`;

  const replyTo = async (request: IncomingMessage): Promise<GatewayReply> => {
    const { method, url = '', headers } = request;
    if (headers['x-api-key'] !== token && headers.authorization !== `Bearer ${token}`) {
      return refusal(401, 'use the key in OPENAI_API_KEY or ANTHROPIC_API_KEY');
    }
    const route = ROUTES.find(({ provider, path }) => url.replace(/\?.*/, '') === `/${provider}/v1${path}`);
    if (method !== 'POST' || route === undefined)
      return refusal(404, 'only requests to models are passed on');
    const body = parseJson((await readUpTo(request, MOST_REQUEST_BYTES))?.toString() ?? '');
    if (!isRecord(body) || typeof body.model !== 'string')
      return refusal(400, 'the body must be JSON that names a model');
    const passed = PASSED_HEADERS.filter((name) => name in headers).map(
      (name) => [name, String(headers[name])] as const,
    );
    return answer({ route, headers: Object.fromEntries(passed), body });
  };

  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    replyTo(request).then(
      ({ status, contentType, body }) =>
        response
          .writeHead(status, { 'content-type': contentType, 'content-length': Buffer.byteLength(body) })
          .end(body),
      () => response.destroy(),
    );
  });
  return {
    variables: (port) => ({
      OPENAI_BASE_URL: `http://127.0.0.1:${port}/openai/v1`,
      OPENAI_API_BASE: `http://127.0.0.1:${port}/openai/v1`,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}/anthropic`,
      OPENAI_API_KEY: token,
      ANTHROPIC_API_KEY: token,
    }),
    accept: (connection) => void server.emit('connection', connection),
  };
}
