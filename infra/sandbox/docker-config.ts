// What the `docker` command would take from its own settings: which engine to use, and a registry's credentials.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AuthConfig, DockerOptions } from 'dockerode';
import { attempt } from 'es-toolkit/util';
import { z } from 'zod';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import { parseJson } from '../../core/json';
import { setting } from '../host/settings';
import { hashBytes } from '../store/hashing';

const DOCKER_HUB = 'https://index.docker.io/v1/';
const HELPER_TIMEOUT_MS = 20_000;

const configSchema = z.object({
  currentContext: z.string().optional(),
  credsStore: z.string().optional(),
  credHelpers: z.record(z.string(), z.string()).default({}),
  auths: z
    .record(z.string(), z.object({ auth: z.string().optional(), identitytoken: z.string().optional() }))
    .default({}),
});
const contextSchema = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.url() }) }) });
const helperReplySchema = z.object({ Username: z.string(), Secret: z.string() });

function readSetting(...path: string[]): string | undefined {
  const file = join(setting('DOCKER_CONFIG') ?? join(homedir(), '.docker'), ...path);
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

function readConfig(): z.output<typeof configSchema> {
  return configSchema.safeParse(parseJson(readSetting('config.json') ?? '')).data ?? configSchema.parse({});
}

/** Undefined for the default context. */
export function engineOfContext(): DockerOptions | undefined {
  const name = setting('DOCKER_CONTEXT') ?? readConfig().currentContext;
  if (!name || name === 'default') return undefined;
  const meta = parseJson(readSetting('contexts', 'meta', hashBytes(name), 'meta.json') ?? '');
  const host = contextSchema.safeParse(meta).data?.Endpoints.docker.Host;
  if (host === undefined) throw new InputError(`the Docker context "${name}" does not exist`);
  const { protocol, pathname, hostname, port, username } = new URL(host);
  if (protocol === 'unix:') return { socketPath: decodeURIComponent(pathname) };
  if (protocol === 'ssh:')
    return {
      protocol: 'ssh',
      host: hostname,
      port: port || 22,
      username,
      sshOptions: { agent: setting('SSH_AUTH_SOCK') },
    };
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((file) =>
    readSetting('contexts', 'tls', hashBytes(name), 'docker', `${file}.pem`),
  );
  const isSecure = (ca ?? cert) !== undefined;
  return {
    protocol: isSecure ? 'https' : 'http',
    host: hostname,
    port: port || (isSecure ? 2376 : 2375),
    ca,
    cert,
    key,
  };
}

/** What `docker login` stored for the image's registry. */
export function credentialsFor(image: string): AuthConfig | undefined {
  const host = /^(localhost|[^/]*[.:][^/]*)\//.exec(image)?.[1] ?? 'docker.io';
  const serveraddress = /^(?:index\.)?docker\.io$/.test(host) ? DOCKER_HUB : host;
  const { auths, credHelpers, credsStore } = readConfig();
  const helper = own(credHelpers, serveraddress) ?? credsStore;
  const given = helper ? askHelper(helper, serveraddress) : undefined;
  if (given?.Username === '<token>') return { serveraddress, identitytoken: given.Secret };
  if (given) return { serveraddress, username: given.Username, password: given.Secret };

  const { auth, identitytoken } = own(auths, serveraddress) ?? own(auths, `https://${serveraddress}`) ?? {};
  const [username = '', ...password] = Buffer.from(auth ?? '', 'base64')
    .toString()
    .split(':');
  return (auth ?? identitytoken)
    ? { serveraddress, username, password: password.join(':'), identitytoken }
    : undefined;
}

/** A helper that has nothing for the registry fails, and the image may well be public. */
function askHelper(helper: string, registry: string): z.output<typeof helperReplySchema> | undefined {
  const options = { input: registry, timeout: HELPER_TIMEOUT_MS, stdio: 'pipe', env: process.env } as const;
  const [, reply] = attempt(() => execFileSync(`docker-credential-${helper}`, ['get'], options).toString());
  return helperReplySchema.safeParse(parseJson(reply ?? '')).data;
}
