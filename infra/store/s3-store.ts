import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { retry } from 'es-toolkit/function';
import type { Client } from 'minio';
import { byText } from '../../core/collections';
import { codeOf, InputError, messageOf, OutageError } from '../../core/errors';
import { isRecord } from '../../core/json';
import { onceDone } from '../host/once';
import { readSecret, redacted } from '../host/secrets';
import { setting } from '../host/settings';
import { assertCreateOnly, partsOf, type Store } from './store';

const RETRYING = { retries: 3, delay: (attempt: number) => attempt ** 2 * 100 };
/** For a connection that has gone quiet. A large transfer may take as long as it needs. */
const SILENCE_MS = 15_000;
const PAGE_KEYS = 1000;

function regionIn(error: unknown): string | undefined {
  const named = isRecord(error) ? [error.amzBucketRegion, error.region] : [];
  return named.filter((region) => typeof region === 'string').find((region) => /^[\w-]+$/.test(region));
}

/** A store in any S3 bucket that honours `If-None-Match: *`. */
export class S3Store implements Store {
  private readonly endpoint: URL;
  private connected: { credentials: string; client: Promise<Client> } | undefined;
  private region = setting('AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';

  constructor(
    private readonly bucket: string,
    private readonly prefix: string,
    private readonly silenceMs = SILENCE_MS,
  ) {
    const endpoint = setting('AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL') ?? 'https://s3.amazonaws.com';
    if (!/^https?:\/\/[^/]+\/?$/.test(endpoint) || !URL.canParse(endpoint)) {
      throw new InputError(
        `AWS_ENDPOINT_URL is "${endpoint}", but must be an origin such as https://s3.example.com`,
      );
    }
    this.endpoint = new URL(endpoint);
  }

  get(key: string): Promise<Buffer | undefined> {
    const name = this.nameOf(key);
    return this.attempt(
      async (client) => buffer(await client.getObject(this.bucket, name)),
      ['NoSuchKey', 'NoSuchBucket'],
    );
  }

  async putIfAbsent(key: string, value: Buffer): Promise<boolean> {
    await this.prepare();
    return this.create(key, value);
  }

  async list(folder: string): Promise<string[]> {
    const prefix = folder === '' ? this.prefix : `${this.nameOf(folder)}/`;
    const names = new Set<string>();
    for (let token: string | undefined = ''; token !== undefined;) {
      const after: string = token;
      const page = await this.attempt(
        (client) => client.listObjectsV2Query(this.bucket, prefix, after, '/', PAGE_KEYS, ''),
        ['NoSuchBucket'],
      );
      for (const item of page?.objects ?? [])
        names.add((item.name ?? item.prefix).slice(prefix.length).replace(/\/$/, ''));
      token = page?.isTruncated ? page.nextContinuationToken : undefined;
    }
    return [...names].sort(byText);
  }

  async delete(key: string): Promise<void> {
    const name = this.nameOf(key);
    await this.attempt((client) => client.removeObject(this.bucket, name), ['NoSuchKey', 'NoSuchBucket']);
  }

  /** Before the first write, since an endpoint that overwrites would corrupt a ledger without any error. */
  private readonly prepare = onceDone(async () => {
    const ensureBucket = async (client: Client): Promise<unknown> =>
      (await client.bucketExists(this.bucket)) || client.makeBucket(this.bucket);
    // Keys that reach only a prefix may not ask about the bucket.
    await this.attempt(ensureBucket, ['BucketAlreadyOwnedByYou', 'AccessDenied']);
    await assertCreateOnly({
      get: (key) => this.get(key),
      delete: (key) => this.delete(key),
      putIfAbsent: (key, value) => this.create(key, value),
    });
  });

  /** One request whatever the size: the client's own `putObject` drops the condition from a multipart upload. */
  private async create(key: string, value: Buffer): Promise<boolean> {
    const request = {
      method: 'PUT',
      bucketName: this.bucket,
      objectName: this.nameOf(key),
      headers: { 'If-None-Match': '*', 'Content-Length': value.length },
    };
    let sent = 0;
    const created = await this.attempt(
      (client) => {
        sent++;
        return client.makeRequestAsyncOmit(request, value);
      },
      ['PreconditionFailed'],
    );
    // A retry may have been refused because its first try got through.
    return created !== undefined || (sent > 1 && (await this.get(key))?.equals(value) === true);
  }

  private nameOf(key: string): string {
    return this.prefix + partsOf(key).join('/');
  }

  /** Undefined for an error with one of the `expected` codes. */
  private attempt<T>(operation: (client: Client) => Promise<T>, expected: string[]): Promise<T | undefined> {
    const once = async (): Promise<T | undefined> => {
      try {
        return await operation(await this.client());
      } catch (error) {
        if (expected.includes(codeOf(error) ?? '')) return undefined;
        // S3 names the bucket's region when it is asked in another.
        this.region = regionIn(error) ?? this.region;
        const where = `s3://${this.bucket} at ${this.endpoint.origin}`;
        throw new OutageError(
          redacted(`the store ${where} failed: ${messageOf(error) || (codeOf(error) ?? '')}`),
        );
      }
    };
    return retry(once, RETRYING);
  }

  /** Made anew when the keys have been replaced, or the region has been learned. */
  private client(): Promise<Client> {
    const [accessKey, secretKey, sessionToken] = [
      'AWS_ACCESS_KEY_ID',
      'AWS_SECRET_ACCESS_KEY',
      'AWS_SESSION_TOKEN',
    ].map(readSecret);
    const credentials = JSON.stringify([accessKey, secretKey, sessionToken, this.region]);
    if (this.connected?.credentials === credentials) return this.connected.client;

    const { hostname, port, protocol } = this.endpoint;
    const web = protocol === 'https:' ? https : http;
    // The client has no time-out of its own.
    const request = (
      options: https.RequestOptions,
      onResponse: (response: http.IncomingMessage) => void,
    ): http.ClientRequest => {
      const sent = web.request({ ...options, timeout: this.silenceMs }, onResponse);
      return sent.on('timeout', () => sent.destroy(new Error(`no answer within ${this.silenceMs / 1000} s`)));
    };
    const client = import('minio').then(
      (minio) =>
        new minio.Client({
          endPoint: hostname,
          port: Number(port) || undefined,
          useSSL: web === https,
          accessKey,
          secretKey,
          sessionToken,
          region: this.region,
          transport: { request: request as typeof http.request },
          transportAgent: new web.Agent({ keepAlive: true }),
          retryOptions: { disableRetry: true },
        }),
    );
    this.connected = { credentials, client };
    return client;
  }
}
