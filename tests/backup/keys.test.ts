import { createHmac } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../core/collections';
import { keyFilePath, withNewKey } from '../../infra/keys/key-files';
import { openKeyring } from '../../infra/keys/keyring';
import { outlineKeyring, rotateKey } from '../../infra/keys/rotation';
import { Project } from '../support/project';

const open = (create = false) => openKeyring('receipts', { create });
const store = (use, file) => writeFileSync(keyFilePath(use), JSON.stringify(file), { mode: 0o600 });

test('a signature is the HMAC of a text that holds the key id, and verifies nothing else', async () => {
  const keyring = await open(true);
  const { keyId, signature } = keyring.sign((id) => `${id} text`);
  const [{ secret }] = JSON.parse(readFileSync(keyFilePath('receipts'), 'utf8')).keys;
  const text = `${keyId} text`;
  expect(signature).toBe(createHmac('sha256', Buffer.from(secret, 'base64')).update(text).digest('hex'));
  expect(keyring.verify(keyId, text, signature)).toBe(true);
  for (const wrong of [
    ['other', text, signature],
    [keyId, 'other', signature],
    [keyId, text, signature.slice(2)],
    [keyId, text, `${signature}zz`],
  ])
    expect(keyring.verify(...wrong)).toBe(false);
});

test('racing creators agree on one private keyring, and racing rotations lose no key', async () => {
  await expect(open()).rejects.toThrow('there is no keyring for receipts');
  const keyrings = await Promise.all(range(8).map(() => open(true)));
  expect(new Set(keyrings.map((keyring) => keyring.sign(String).signature)).size).toBe(1);
  await Promise.all(range(4).map(() => rotateKey('receipts')));
  expect((await outlineKeyring('receipts')).keys).toHaveLength(5);
  expect(statSync(keyFilePath('receipts')).mode & 0o777).toBe(0o600);
});

test('the group may read a keyring, and that is all', async () => {
  await open(true);
  for (const mode of [0o644, 0o602, 0o660]) {
    chmodSync(keyFilePath('receipts'), mode);
    await expect(open(true)).rejects.toThrow('chmod 600');
  }
  chmodSync(keyFilePath('receipts'), 0o440);
  expect((await open()).sign(String).signature).toHaveLength(64);
});

test.each([
  ['has a key of 31 bytes', (file) => (file.keys[0].secret = Buffer.alloc(31, 1).toString('base64'))],
  ['"keys.0.secret" is missing or invalid', (file) => (file.keys[0].secret = 'not base64')],
  ['"active" names none', (file) => (file.active = 'other')],
  ['two keys have the same id', (file) => file.keys.push(file.keys[0])],
  ['Upgrade Ratchet', (file) => (file.format = 2)],
  ['shares the key', (file) => store('backups', file)],
])('a keyring is refused, and not replaced: %s', async (message, spoil) => {
  const file = withNewKey();
  spoil(file);
  store('receipts', file);
  await expect(open(true)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  await expect(rotateKey('receipts')).rejects.toThrow(message);
  expect(JSON.parse(readFileSync(keyFilePath('receipts'), 'utf8'))).toEqual(file);
});

test('a rotated key verifies until it is retired, and no command prints a secret', async () => {
  const project = new Project();
  const first = (await project.json('keys rotate receipts')).keys[0].id;
  const { signature } = (await open()).sign(() => 'text');
  expect(await project.ratchet(`keys retire receipts ${first}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is the active key'),
  });

  const second = (await project.json('keys rotate receipts')).keys[1].id;
  expect((await open()).sign(String).keyId).toBe(second);
  expect((await open()).verify(first, 'text', signature)).toBe(true);
  await project.json(`keys retire receipts ${first}`);
  expect((await open()).verify(first, 'text', signature)).toBe(false);
  expect(await project.json('keys list')).toEqual([
    {
      use: 'receipts',
      path: keyFilePath('receipts'),
      keys: [{ id: second, createdAt: expect.any(String), active: true }],
    },
    { use: 'backups', path: keyFilePath('backups'), keys: [] },
  ]);
});

test('by default the keyrings are in the configuration folder', async () => {
  const project = new Project();
  await project.json('keys rotate backups', { env: { RATCHET_KEYS: '', XDG_CONFIG_HOME: project.folder } });
  expect(existsSync(join(project.folder, 'ratchet/keys/backups.json'))).toBe(true);
});
