// For applications. It loads none of the engine, and is also the package's "agent-ratchet/prompt".
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { maxBy } from 'es-toolkit/array';
import { own } from '../../core/collections';
import { AccessError, InputError, messageOf, OutageError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { NAME_PATTERN, NAME_RULE } from '../../core/names';
import { printNotice } from '../../infra/host/notices';
import { replaceFile } from '../../infra/host/replace-file';
import { readSecret } from '../../infra/host/secrets';
import { cacheFolder, setting } from '../../infra/host/settings';
import { hashValue } from '../../infra/store/hashing';
import { parseRelease, type Release } from './release';

export interface LoadPromptOptions {
  /** Needed if the library has several. */
  artifact?: string;
  /** The API's address and token. Default, unless `home` or `lock` is given: `RATCHET_URL`. */
  url?: string;
  token?: string;
  /** A file from `ratchet export --lock`. With `url`, it is served until the API has answered. */
  lock?: string;
  /** Default: `RATCHET_HOME`, or `./.ratchet`. */
  home?: string;
  /** How long an answer is served before the source is asked again. Default: 60. */
  maxAgeSeconds?: number;
  /** How long the API may take. Default: 3. */
  timeoutSeconds?: number;
  /** Hears why the last good version is being served. Default: a line on stderr. */
  onStale?: (error: unknown) => void;
}

interface Source {
  key: string;
  read(): Promise<Release>;
  /** What an earlier process kept, for one that starts while the source is down. */
  recall?(): Promise<Release | undefined>;
}

interface Kept {
  release?: Release;
  askedAt: number;
  asking?: Promise<Release>;
}

const kept = new Map<string, Kept>();

/** The text of a library's `stable` version. Once it has had one, it serves that whenever the source fails. */
export async function loadPrompt(library: string, options: LoadPromptOptions = {}): Promise<string> {
  const { artifact, maxAgeSeconds = 60 } = options;
  if (typeof library !== 'string' || !NAME_PATTERN.test(library))
    throw new InputError(`${JSON.stringify(library)} is not a library's name: ${NAME_RULE}`);
  const source = sourceOf(library, options);
  const entry = kept.get(source.key) ?? { askedAt: -Infinity };
  kept.set(source.key, entry);
  const isFresh = performance.now() - entry.askedAt < 1000 * maxAgeSeconds;
  // One caller waits for the source, and the others go on with what there is.
  if (entry.release && (isFresh || entry.asking)) return textIn(entry.release, artifact);
  entry.asking ??= refresh(entry, source, options).finally(() => delete entry.asking);
  return textIn(await entry.asking, artifact);
}

async function refresh(entry: Kept, source: Source, { onStale = warn }: LoadPromptOptions): Promise<Release> {
  try {
    entry.release = await source.read();
  } catch (error) {
    entry.release ??= await source.recall?.();
    if (entry.release === undefined) throw error;
    onStale(error);
  } finally {
    entry.askedAt = performance.now();
  }
  return entry.release;
}

function warn(error: unknown): void {
  printNotice(`Ratchet serves the last good prompt, because ${messageOf(error)}`);
}

function textIn({ library, artifacts }: Release, asked: string | undefined): string {
  const ids = Object.keys(artifacts);
  const id = asked ?? (ids.length === 1 ? ids[0] : undefined);
  const found = id === undefined ? undefined : own(artifacts, id);
  if (found === undefined)
    throw new InputError(`name one of the artifacts of library ${library}: ${ids.join(', ')}`);
  if (found.text === undefined)
    throw new InputError(`${id ?? ''} is a folder, and no text. Use "ratchet export".`);
  return found.text;
}

function sourceOf(library: string, options: LoadPromptOptions): Source {
  const { lock, home } = options;
  if (home !== undefined && (lock ?? options.url) !== undefined)
    throw new InputError('give a home, or else a lock or a url');
  const url = options.url ?? ((lock ?? home) === undefined ? setting('RATCHET_URL') : undefined);
  if (url !== undefined) return fromApi(library, url, options);
  if (options.token !== undefined) throw new InputError('a token is for the API: give its url too');
  if (lock !== undefined)
    return { key: `lock ${library} ${resolve(lock)}`, read: () => readLock(lock, library) };
  return {
    key: `home ${library} ${resolve(home ?? setting('RATCHET_HOME') ?? '.ratchet')}`,
    async read() {
      const [{ environmentOf }, { Ledger }, { releaseOf }] = await Promise.all([
        import('../environment.js'),
        import('../../infra/ledger/ledger.js'),
        import('./read-release.js'),
      ]);
      const { archive, home: folder } = environmentOf({ home });
      return releaseOf(new Ledger(archive, library)).catch((error: unknown) => {
        throw error instanceof InputError ? new InputError(`${error.message} in ${folder}`) : error;
      });
    },
  };
}

async function readLock(path: string, library: string): Promise<Release> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError(`${path} can't be read: ${messageOf(error)}`);
  });
  const release = parseRelease(new TextDecoder().decode(bytes), path);
  if (release.library !== library)
    throw new InputError(`${path} is of library ${release.library}, and not ${library}`);
  return release;
}

function fromApi(library: string, url: string, options: LoadPromptOptions): Source {
  const { token = readSecret('RATCHET_TOKEN'), lock, timeoutSeconds = 3 } = options;
  if (!/^https?:\/\//.test(url))
    throw new InputError(`the url is "${url}", but must begin with http:// or https://`);
  const address = `${url.replace(/\/+$/, '')}/v1/libraries/${library}/stable`;
  // The token decides the tenant, so another token's answer may be another prompt.
  const key = hashValue([address, token ?? null]);
  const copy = join(cacheFolder(), 'prompts', `${key}.json`);
  return {
    key,
    async read() {
      const { status, body } = await fetch(address, {
        headers: token === undefined ? {} : { authorization: `Bearer ${token}` },
        signal: AbortSignal.timeout(1000 * timeoutSeconds),
        redirect: 'error',
      })
        .then(async (response) => ({ status: response.status, body: await response.text() }))
        .catch((error: unknown) => {
          throw new OutageError(`${url} does not answer: ${messageOf(error)}`);
        });
      if (status !== 200) throw refusal(url, status, body);
      const release = parseRelease(body, `the answer of ${url}`);
      // A read-only disk loses only the copy for the next process.
      await replaceFile(copy, body, 0o600).catch(() => undefined);
      return release;
    },
    async recall() {
      const found = await Promise.allSettled(
        [copy, lock ?? []].flat().map((path) => readLock(path, library)),
      );
      const releases = found.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
      return maxBy(releases, ({ record }) => record);
    },
  };
}

function refusal(url: string, status: number, body: string): Error {
  const reply = parseJson(body);
  const message = `${url} answered ${status}${isRecord(reply) && isRecord(reply.error) ? `: ${messageOf(reply.error)}` : ''}`;
  if (status === 401 || status === 403) return new AccessError(message);
  return status === 404 ? new InputError(message) : new OutageError(message);
}
