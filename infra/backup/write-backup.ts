import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import type { Keyring } from '../keys/keyring';
import { hashBytes } from '../store/hashing';
import { encrypt } from './encryption';
import { BACKUP_FORMAT, MANIFEST, OBJECT_PREFIX, SIGNATURE, signedText, type Manifest } from './format';
import type { StoredObject } from './snapshot';

/** Streams the objects into a new file that only its owner may read. */
export async function writeBackup(
  path: string,
  objects: AsyncIterable<StoredObject> | Iterable<StoredObject>,
  keyring: Keyring,
): Promise<void> {
  const tar = pack();
  const written = pipeline(tar, createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true }));
  const mtime = new Date();
  // Waiting for each entry is the back-pressure. A failure reaches the caller through `written`.
  const add = (name: string, content: Buffer): Promise<void> =>
    new Promise((resolve, reject) => {
      tar
        .entry({ name, mode: 0o600, mtime }, content, (error) => (error ? reject(error) : resolve()))
        .on('error', reject);
    });
  const fill = async (): Promise<void> => {
    const salt = randomBytes(32).toString('hex');
    const secret = keyring.derive(salt);
    const manifest: Manifest = { format: BACKUP_FORMAT, createdAt: mtime.toISOString(), salt, objects: [] };
    for await (const { key, value } of objects) {
      const sealed = encrypt(secret, key, value);
      await add(OBJECT_PREFIX + key, sealed);
      manifest.objects.push([key, hashBytes(sealed)]);
    }
    const content = Buffer.from(JSON.stringify(manifest));
    await add(MANIFEST, content);
    const signature = keyring.sign((keyId) => signedText(keyId, hashBytes(content)));
    await add(SIGNATURE, Buffer.from(JSON.stringify(signature)));
    tar.finalize();
  };
  await Promise.all([written, fill().catch((error: unknown) => tar.destroy(error as Error))]);
}
