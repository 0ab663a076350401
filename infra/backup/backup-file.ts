import { open, type FileHandle } from 'node:fs/promises';
import { sumBy } from 'es-toolkit/math';
import { byText } from '../../core/collections';
import { codeOf, InputError, messageOf, OperationError } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import type { Hash } from '../../core/names';
import type { Keyring } from '../keys/keyring';
import { hashBytes } from '../store/hashing';
import type { Store } from '../store/store';
import { decrypt, ENCRYPTION_OVERHEAD } from './encryption';
import {
  BACKUP_FORMAT,
  MANIFEST,
  manifestSchema,
  OBJECT_PREFIX,
  SIGNATURE,
  signatureSchema,
  signedText,
} from './format';
import { isLasting } from './lasting-keys';
import { indexTar, readSpan, type Member } from './tar-index';

/** Why a file is no sound backup, as a clause that follows its name. */
export class UnsoundBackupError extends InputError {}

interface Origin {
  /** The hash of the manifest, which tells this backup from any other. */
  id: Hash;
  createdAt: string;
  keyId: string;
}

const LONGEST_SIGNATURE = 1024;

/** A backup whose signature, members, hashes and key names have been checked, as a store that can only be read. */
export class BackupFile implements Store {
  private readonly folders = new Map<string, Set<string>>();

  private constructor(
    private readonly file: FileHandle,
    readonly origin: Origin,
    readonly objects: ReadonlyMap<string, Member>,
    private readonly secret: Buffer | undefined,
  ) {
    for (const key of objects.keys()) {
      if (!isLasting(key) || !key.includes('/'))
        throw new UnsoundBackupError(`it has the key ${JSON.stringify(key)}, which no backup may have`);
      let folder = '';
      for (const name of key.split('/')) {
        if (objects.has(folder)) throw new UnsoundBackupError(`${folder} is both a key and a folder in it`);
        this.folders.set(folder, (this.folders.get(folder) ?? new Set<string>()).add(name));
        folder = folder ? `${folder}/${name}` : name;
      }
    }
  }

  static async open(path: string, keyring: Keyring): Promise<BackupFile> {
    const file = await open(path).catch((error: unknown) =>
      Promise.reject(new InputError(`${path} can't be read (${codeOf(error) ?? messageOf(error)})`)),
    );
    try {
      const members = await indexTar(path, file).catch((error: unknown) =>
        Promise.reject(new UnsoundBackupError(`it is damaged, or is no backup (${messageOf(error)})`)),
      );
      const { origin, listed, salt } = await readManifest(file, members, keyring);
      const secret = salt === undefined ? undefined : keyring.derive(salt, origin.keyId);
      return new BackupFile(file, origin, matchMembers(members, listed), secret);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async get(key: string): Promise<Buffer | undefined> {
    const member = this.objects.get(key);
    const content = member && (await readMember(this.file, member));
    return content && this.secret ? decrypt(this.secret, key, content) : content;
  }

  /** Of its values, as the store has them. */
  get bytes(): number {
    return sumBy([...this.objects.values()], ({ size }) => size - (this.secret ? ENCRYPTION_OVERHEAD : 0));
  }

  list(folder: string): Promise<string[]> {
    return Promise.resolve([...(this.folders.get(folder) ?? [])].sort(byText));
  }

  putIfAbsent(): Promise<never> {
    return Promise.reject(new Error('Internal error: a backup is read-only'));
  }

  delete(): Promise<never> {
    return this.putIfAbsent();
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

/** Hashed again, since the file may have changed after it was checked. */
async function readMember(file: FileHandle, member: Member): Promise<Buffer> {
  const content = await readSpan(file, member).catch((error: unknown) =>
    Promise.reject(new OperationError(`the backup could not be read: ${messageOf(error)}`)),
  );
  if (hashBytes(content) !== member.hash) throw new OperationError('the backup changed while it was read');
  return content;
}

/** Nothing of the manifest is parsed before its signature holds. */
async function readManifest(
  file: FileHandle,
  members: ReadonlyMap<string, Member>,
  keyring: Keyring,
): Promise<{ origin: Origin; listed: [key: string, hash: Hash][]; salt?: string }> {
  const [manifest, seal] = [members.get(MANIFEST), members.get(SIGNATURE)];
  if (!manifest || !seal) throw new UnsoundBackupError(`it has no ${manifest ? SIGNATURE : MANIFEST}`);
  const json = async (member: Member): Promise<unknown> =>
    parseJson((await readMember(file, member)).toString());

  const signed = signatureSchema.safeParse(seal.size <= LONGEST_SIGNATURE && (await json(seal))).data;
  if (!signed) throw new UnsoundBackupError(`its ${SIGNATURE} is malformed`);
  const { keyId, signature } = signed;
  if (!keyring.verify(keyId, signedText(keyId, manifest.hash), signature)) {
    throw new UnsoundBackupError(
      `its signature does not hold. Either it was altered, or its key, ${keyId}, is not in this keyring (see "ratchet keys list" and RATCHET_KEYS)`,
    );
  }

  const value = await json(manifest);
  if (isRecord(value) && typeof value.format === 'number' && value.format > BACKUP_FORMAT) {
    throw new UnsoundBackupError(
      `it has format ${value.format}, and this release reads format ${BACKUP_FORMAT}. Upgrade Ratchet`,
    );
  }
  const { data } = manifestSchema.safeParse(value);
  if (!data) throw new UnsoundBackupError(`its ${MANIFEST} is malformed`);
  return {
    origin: { id: manifest.hash, createdAt: data.createdAt, keyId },
    listed: data.objects,
    salt: data.salt,
  };
}

/** The members by key, if they are exactly those that the manifest lists. */
function matchMembers(
  members: ReadonlyMap<string, Member>,
  listed: [key: string, hash: Hash][],
): Map<string, Member> {
  const objects = new Map<string, Member>();
  for (const [key, hash] of listed) {
    const member = members.get(OBJECT_PREFIX + key);
    if (!member) throw new UnsoundBackupError(`${key} is missing from it`);
    if (member.hash !== hash) throw new UnsoundBackupError(`${key} does not match its hash`);
    objects.set(key, member);
  }
  for (const name of members.keys()) {
    const isListed = name.startsWith(OBJECT_PREFIX) && objects.has(name.slice(OBJECT_PREFIX.length));
    if (!isListed && name !== MANIFEST && name !== SIGNATURE)
      throw new UnsoundBackupError(`it has ${name}, which its manifest does not list`);
  }
  return objects;
}
