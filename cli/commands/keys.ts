// The keyrings of this machine.
import {
  KEY_USES,
  outlineKeyring,
  retireKey,
  rotateKey,
  type KeyringOutline,
  type KeyUse,
} from '../../client/keys';
import type { JsonFlag } from '../flags';
import { answer, table } from '../output/terminal';

export async function list({ json }: JsonFlag): Promise<void> {
  const keyrings = await Promise.all(KEY_USES.map(outlineKeyring));
  answer(json, keyrings, () => keyrings.map(inWords).join('\n'));
}

export async function rotate(use: KeyUse, { json }: JsonFlag): Promise<void> {
  const keyring = await rotateKey(use);
  answer(json, keyring, () => inWords(keyring));
}

export async function retire(use: KeyUse, keyId: string, { json }: JsonFlag): Promise<void> {
  const keyring = await retireKey(use, keyId);
  answer(json, keyring, () => `Retired ${keyId}: what it signed no longer verifies.\n${inWords(keyring)}`);
}

function inWords({ use, path, keys }: KeyringOutline): string {
  if (keys.length === 0) return `${use}: none yet at ${path}`;
  const rows = keys.map(({ id, createdAt, active }) => [
    '',
    id,
    createdAt,
    active ? 'signs' : 'verifies only',
  ]);
  return `${use}: ${path}\n${table(rows)}`;
}
