import { randomUUID } from 'node:crypto';
import { OperationError } from '../../core/errors';

/** All that Ratchet asks of storage. Keys are "/"-separated, and a stored value never changes. */
export interface Store {
  get(key: string): Promise<Buffer | undefined>;
  /** Atomic: of racing writers exactly one gets true, and no reader sees part of a value. */
  putIfAbsent(key: string, value: Buffer): Promise<boolean>;
  /** The names directly under a folder, keys and subfolders alike, in code-unit order. "" is the root. */
  list(folder: string): Promise<string[]>;
  delete(key: string): Promise<void>;
}

/** No key may lead out of its tenant, whatever the back end makes of dots and slashes. */
export function isValidKey(key: string): boolean {
  return key.split('/').every((part) => part !== '' && !part.startsWith('.') && !/[\\\0]/.test(part));
}

export function partsOf(key: string): string[] {
  if (!isValidKey(key)) throw new Error(`Invalid store key ${JSON.stringify(key)}`);
  return key.split('/');
}

export async function assertCreateOnly(store: Omit<Store, 'list'>): Promise<void> {
  const key = `@fleet/probes/${randomUUID()}`;
  const written = [
    await store.putIfAbsent(key, Buffer.from('first')),
    await store.putIfAbsent(key, Buffer.from('second')),
  ];
  const kept = await store.get(key);
  await store.delete(key);
  if (!written[0] || written[1] || kept?.toString() !== 'first') {
    throw new OperationError(
      'the store does not honour create-only writes (If-None-Match), so it could not keep a ledger whole',
    );
  }
}
