// Where keyrings are kept, and their format.
import { randomBytes, randomUUID } from 'node:crypto';
import { link, mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { setting } from '../host/settings';

export const KEY_USES = ['receipts', 'backups'] as const;
export type KeyUse = (typeof KEY_USES)[number];

const FORMAT = 1;
const KEY_BYTES = 32;
/** The group may read, as it must where Kubernetes mounts a Secret with an `fsGroup`. */
const FORBIDDEN_MODE = 0o026;

const keySchema = z.strictObject({
  id: z.string().regex(/^[\w-]{1,64}$/),
  secret: z.base64(),
  createdAt: z.iso.datetime(),
});
const keyFileSchema = z.strictObject({
  format: z.literal(FORMAT),
  active: z.string(),
  keys: z.array(keySchema),
});

export type Key = z.infer<typeof keySchema>;
export type KeyFile = z.infer<typeof keyFileSchema>;

/** Outside the home and the store, so that keys survive a wipe and are never in a backup. */
export function keysFolder(): string {
  const config = setting('XDG_CONFIG_HOME') ?? join(homedir(), '.config');
  return resolve(setting('RATCHET_KEYS') ?? join(config, 'ratchet', 'keys'));
}

export function keyFilePath(use: KeyUse): string {
  return join(keysFolder(), `${use}.json`);
}

export function secretOf(key: Key): Buffer {
  return Buffer.from(key.secret, 'base64');
}

export function withNewKey(earlier?: KeyFile): KeyFile {
  const key = {
    id: randomBytes(6).toString('hex'),
    secret: randomBytes(KEY_BYTES).toString('base64'),
    createdAt: new Date().toISOString(),
  };
  return { format: FORMAT, active: key.id, keys: [...(earlier?.keys ?? []), key] };
}

/** Undefined if there is none. No message quotes the file, since it holds secrets. */
export async function readKeyFile(use: KeyUse): Promise<KeyFile | undefined> {
  const path = keyFilePath(use);
  const found = await readWithMode(path);
  if (found === undefined) return undefined;
  const refusal = (why: string): InputError => new InputError(`the keyring ${path} ${why}`);
  if (process.platform !== 'win32' && (found.mode & FORBIDDEN_MODE) !== 0) {
    const mode = (found.mode & 0o777).toString(8);
    throw refusal(`is open to other users (mode ${mode}). Run "chmod 600" on it.`);
  }
  const value = parseJson(found.text);
  if (isRecord(value) && typeof value.format === 'number' && value.format > FORMAT)
    throw refusal(`has format ${value.format}, and this release reads format ${FORMAT}. Upgrade Ratchet.`);
  const malformed = (where: string): InputError => refusal(`is malformed: ${where}. Put a good copy back.`);
  const { data: file, error } = keyFileSchema.safeParse(value);
  if (!file) {
    const field = error.issues[0]?.path.join('.');
    throw malformed(
      field ? `"${field}" is missing or invalid` : 'it is not JSON with format, active and keys',
    );
  }
  const ids = new Set(file.keys.map(({ id }) => id));
  if (ids.size < file.keys.length) throw malformed('two keys have the same id');
  if (!ids.has(file.active)) throw malformed('"active" names none of its keys');

  const others = await secretsOfOtherUses(use);
  for (const key of file.keys) {
    const secret = secretOf(key);
    if (secret.length < KEY_BYTES)
      throw refusal(
        `has a key of ${secret.length} bytes, ${key.id}. Use at least ${KEY_BYTES} random bytes.`,
      );
    if (others.some((other) => other.equals(secret)))
      throw refusal(`shares the key ${key.id} with the other keyring. Give each its own keys.`);
  }
  return file;
}

export function unwritable(use: KeyUse, error: unknown): InputError {
  return new InputError(
    `the keyring ${keyFilePath(use)} can't be written (${codeOf(error) ?? messageOf(error)}). Set RATCHET_KEYS to a writable folder, or to one that holds it.`,
  );
}

/** Unless it `replaces`, false if there is one already: of racing processes, exactly one gets true. */
export async function writeKeyFile(use: KeyUse, file: KeyFile, { replaces = false } = {}): Promise<boolean> {
  const staged = join(keysFolder(), `.${use}-${randomUUID()}`);
  try {
    await mkdir(keysFolder(), { recursive: true, mode: 0o700 });
    await writeFile(staged, `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600, flush: true });
    return await (replaces ? rename : link)(staged, keyFilePath(use)).then(
      () => true,
      (error: unknown) => {
        if (codeOf(error) !== 'EEXIST') throw error;
        return false;
      },
    );
  } catch (error) {
    throw unwritable(use, error);
  } finally {
    await rm(staged, { force: true }).catch(() => undefined);
  }
}

async function readWithMode(path: string): Promise<{ text: string; mode: number } | undefined> {
  let handle;
  try {
    handle = await open(path);
    return { text: await handle.readFile('utf8'), mode: (await handle.stat()).mode };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new InputError(
      `the keyring ${path} can't be read (${codeOf(error) ?? messageOf(error)}). Check RATCHET_KEYS and the file's owner.`,
    );
  } finally {
    await handle?.close();
  }
}

/** A fault in the other keyring is reported when that one is used. */
async function secretsOfOtherUses(use: KeyUse): Promise<Buffer[]> {
  const texts = await Promise.all(
    KEY_USES.filter((other) => other !== use).map((other) =>
      readFile(keyFilePath(other), 'utf8').catch(() => ''),
    ),
  );
  return texts.flatMap((text) => keyFileSchema.safeParse(parseJson(text)).data?.keys.map(secretOf) ?? []);
}
