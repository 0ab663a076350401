import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import { InputError, required } from '../../core/errors';
import {
  keyFilePath,
  readKeyFile,
  secretOf,
  withNewKey,
  writeKeyFile,
  type Key,
  type KeyUse,
} from './key-files';

export interface Keyring {
  /** HMAC-SHA256 with the active key, in hex. `text` gets the key's id, so that the id is signed too. */
  sign(text: (keyId: string) => string): { keyId: string; signature: string };
  /** Constant-time. False for an unknown or retired key, or a malformed signature. */
  verify(keyId: string, text: string, signature: string): boolean;
  /** A key for encryption, by HKDF from the key with that id, or else from the active one. */
  derive(salt: string, keyId?: string): Buffer;
}

/** Reads the file at each call, so a rotation needs no restart. Throws an `InputError` naming the cause and the cure. */
export async function openKeyring(use: KeyUse, { create }: { create: boolean }): Promise<Keyring> {
  let file = await readKeyFile(use);
  if (file === undefined && create) {
    // The loser of a race reads the winner's.
    await writeKeyFile(use, withNewKey());
    file = await readKeyFile(use);
  }
  if (file === undefined) {
    throw new InputError(
      `there is no keyring for ${use} at ${keyFilePath(use)}. Set RATCHET_KEYS to the folder that holds the one that signed them; "ratchet keys rotate ${use}" makes one for new ${use}.`,
    );
  }
  const keys = new Map(file.keys.map((key) => [key.id, key]));
  const active = required(keys.get(file.active), 'active key');
  return {
    sign: (text) => ({ keyId: active.id, signature: hmac(active, text(active.id)).toString('hex') }),
    derive: (salt, keyId = active.id) =>
      Buffer.from(
        hkdfSync('sha256', secretOf(required(keys.get(keyId), 'key')), salt, `ratchet-${use}-encryption`, 32),
      ),
    verify(keyId, text, signature) {
      const key = keys.get(keyId);
      if (key === undefined || !/^[\da-f]{64}$/.test(signature)) return false;
      return timingSafeEqual(hmac(key, text), Buffer.from(signature, 'hex'));
    },
  };
}

function hmac(key: Key, text: string): Buffer {
  return createHmac('sha256', secretOf(key)).update(text).digest();
}
