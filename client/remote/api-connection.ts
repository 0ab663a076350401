import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from 'es-toolkit/function';
import { request, type Dispatcher } from 'undici';
import { AccessError, InputError, messageOf, OperationError, OutageError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { connectionsTo } from '../../infra/http/connections';
import { THROUGH_OUTAGES, transportFailure } from '../../infra/http/failures';

const ANSWER_MS = 15 * 60_000;
/** The server writes to a stream more often than this, so silence means a dead connection. */
const STREAM_SILENCE_MS = 60_000;

type Query = Record<string, string | undefined>;
type Options = Partial<Omit<Dispatcher.RequestOptions, 'query'>> & { query?: Query };

/** The HTTP API. A request that meets an outage is sent again, a POST under the same idempotency key. */
export class ApiConnection {
  constructor(
    private readonly url: string,
    private readonly token: string | undefined,
  ) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw new InputError(`RATCHET_URL is "${url}", but must be an http:// or https:// URL`);
  }

  get<T>(path: string[], query: Query = {}): Promise<T> {
    return this.call(path, { query });
  }

  post<T>(path: string[], body: unknown = {}): Promise<T> {
    const headers = { 'content-type': 'application/json', 'idempotency-key': randomUUID() };
    return this.call(path, { method: 'POST', body: JSON.stringify(body), headers });
  }

  /** Server-sent events. After a lost connection it goes on from the last one, for as long as it takes. */
  async *stream<T>(path: string[], signal: AbortSignal | undefined): AsyncGenerator<T> {
    let lastId = '';
    while (!signal?.aborted) {
      try {
        const headers = lastId ? { 'last-event-id': lastId } : {};
        const { body } = await this.send(path, { headers, signal, bodyTimeout: STREAM_SILENCE_MS });
        // It repeats the body's errors, even the one of hanging up, when the loop no longer listens.
        const lines = createInterface({ input: body }).on('error', () => undefined);
        try {
          let id = lastId;
          for await (const line of lines) {
            if (line.startsWith('id: ')) id = line.slice(4);
            if (!line.startsWith('data: ')) continue;
            const event = JSON.parse(line.slice(6)) as T;
            lastId = id;
            yield event;
          }
        } finally {
          body.on('error', () => undefined).destroy();
        }
      } catch (error) {
        if (error instanceof InputError || error instanceof AccessError) throw error;
      }
      await sleep(1000);
    }
  }

  private call<T>(path: string[], options: Options): Promise<T> {
    return retry(async () => {
      const { body } = await this.send(path, { ...options, bodyTimeout: ANSWER_MS });
      return (await body
        .json()
        .catch((error: unknown) => Promise.reject(transportFailure(this.url, error)))) as T;
    }, THROUGH_OUTAGES);
  }

  private async send(path: string[], { query = {}, ...options }: Options): Promise<Dispatcher.ResponseData> {
    const url = new URL(`${this.url.replace(/\/+$/, '')}/v1/${path.map(encodeURIComponent).join('/')}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, value);
    const headers = {
      ...(options.headers as Record<string, string>),
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    const response = await request(url, {
      ...options,
      headers,
      headersTimeout: ANSWER_MS,
      dispatcher: connectionsTo(url),
    }).catch((error: unknown) => Promise.reject(transportFailure(this.url, error)));
    const { statusCode: status, body } = response;
    if (status < 300) return response;

    const reply = parseJson(await body.text());
    const message =
      isRecord(reply) && isRecord(reply.error) ? messageOf(reply.error) : `${this.url} answered ${status}`;
    if (status === 401 || status === 403) throw new AccessError(message);
    if ([409, 429, 502, 503, 504].includes(status))
      throw new OutageError(message, Number(response.headers['retry-after']) * 1000 || undefined);
    throw status < 500 ? new InputError(message) : new OperationError(message);
  }
}
