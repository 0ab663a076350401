import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { backUp } from '../../client/backup/backup';
import { restoreFrom } from '../../client/backup/restore';
import { Ratchet } from '../../client/ratchet';
import { range } from '../../core/collections';
import { EMPTY_LIBRARY } from '../../core/ledger/library';
import { signedText } from '../../infra/backup/format';
import { snapshotOf } from '../../infra/backup/snapshot';
import { writeBackup } from '../../infra/backup/write-backup';
import { announcePresence } from '../../infra/fleet/presence';
import { keyFilePath } from '../../infra/keys/key-files';
import { openKeyring } from '../../infra/keys/keyring';
import { retireKey, rotateKey } from '../../infra/keys/rotation';
import { Ledger } from '../../infra/ledger/ledger';
import { Archive } from '../../infra/store/archive';
import { FolderStore } from '../../infra/store/folder-store';
import { hashBytes } from '../../infra/store/hashing';
import { afterTest, scratchFolder } from '../support/cleanup';
import { filesUnder } from '../support/project';
import { withVariables } from '../support/variables';

const RECORD = 'default/libraries/main/records/0000000002';
const LONG_KEY = `other/a-later-method/${'é'.repeat(90)}/${'x'.repeat(200)}`;

function newHome() {
  const home = join(scratchFolder(), 'home');
  const root = join(home, 'store');
  const contents = () =>
    Object.fromEntries(
      filesUnder(root).map((path) => [path.slice(root.length + 1), readFileSync(path, 'hex')]),
    );
  return { home, root, contents, store: new FolderStore(root), options: { home, onNotice: () => undefined } };
}

async function backedUp() {
  const source = newHome();
  const archive = new Archive(source.store, 'default');
  const entries = range(3).map((index) => ({ kind: 'abort', aborted: String(index), reason: 'a test' }));
  await new Ledger(archive, 'main').appendAll(EMPTY_LIBRARY, 'fill', entries);
  for (const index of range(40)) await archive.putBlob(Buffer.alloc(index === 1 ? 300_000 : index, index));
  await source.store.putIfAbsent(LONG_KEY, Buffer.from('unknown to the backup'));
  const file = join(scratchFolder(), 'backup.tar');
  return { source, file, report: await backUp(file, source.options) };
}

async function repack(file, edit) {
  const [reader, writer, members] = [extract(), pack(), []];
  reader.end(readFileSync(file));
  for await (const entry of reader) members.push([entry.header.name, await buffer(entry)]);
  for (const [name, content] of await edit(members)) writer.entry({ name }, content);
  writer.finalize();
  writeFileSync(file, await buffer(writer));
}

const rewrite = (file, edit) => writeFileSync(file, edit(readFileSync(file)));
const flip = (file, placeIn) => rewrite(file, (bytes) => ((bytes[placeIn(bytes)] ^= 1), bytes));

/** What a holder of the key could write. */
async function signAnew({ file, source }, edit) {
  const objects = [];
  for await (const object of snapshotOf(source.store, console.error)) objects.push(object);
  rmSync(file);
  await writeBackup(file, edit(objects), await openKeyring('backups', { create: false }));
}
const withKey = (key) => (made) =>
  signAnew(made, (objects) => [...objects, { key, value: Buffer.from('x') }]);

test("every tenant's keys come back, under any prefix, and passing ones don't", async () => {
  const { source, file, report } = await backedUp();
  const lasting = source.contents();
  for (const key of ['@fleet/ticks/1', 'default/claims/a.1', 'lost+found/1'])
    await source.store.putIfAbsent(key, Buffer.from('x'));
  writeFileSync(join(source.root, 'default/.DS_Store'), '');
  await backUp(`${file}2`, source.options);

  const target = newHome();
  await target.store.putIfAbsent('@fleet/ticks/2', Buffer.from('x'));
  await restoreFrom(`${file}2`, target.options);
  expect(target.contents()).toEqual({ ...lasting, '@fleet/ticks/2': '78' });
  expect(report).toMatchObject({ tenants: ['default', 'other'], libraries: 1, objects: 44 });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('no value can be read in a backup, and two backups of one store share no bytes of it', async () => {
  const { source, file } = await backedUp();
  await backUp(`${file}2`, source.options);
  const [first, second] = [file, `${file}2`].map((each) => readFileSync(each));
  const recordIn = (all) => all.subarray(all.indexOf(RECORD) + 520).subarray(0, 32);
  expect(
    ['a test', 'unknown to the backup', Buffer.alloc(30, 30), recordIn(second)].filter((text) =>
      first.includes(text),
    ),
  ).toEqual([]);
});

test.each([
  [
    'a flipped byte in a value',
    'does not match its hash',
    ({ file }) => flip(file, (all) => all.indexOf(RECORD) + 520),
  ],
  ['a flipped byte in a header', 'is damaged', ({ file }) => flip(file, () => 10)],
  ['a flipped byte in padding', 'stray bytes', ({ file }) => flip(file, () => 1023)],
  [
    'a flipped byte in the manifest',
    'signature',
    ({ file }) => flip(file, (all) => all.indexOf('createdAt')),
  ],
  ['half of it cut off', 'is damaged', ({ file }) => rewrite(file, (all) => all.subarray(0, all.length / 2))],
  ['its last block cut off', 'cut short', ({ file }) => rewrite(file, (all) => all.subarray(0, -512))],
  ['plain text in it', 'is no backup', ({ file }) => writeFileSync(file, 'text '.repeat(500))],
  [
    'a member added',
    'does not list',
    ({ file }) => repack(file, (all) => [['store/default/new', 'x'], ...all]),
  ],
  ['a member repeated', 'twice', ({ file }) => repack(file, (all) => [all[0], ...all])],
  ['a member removed', 'is missing from it', ({ file }) => repack(file, (all) => all.slice(1))],
  ['its signature removed', 'no manifest.hmac.json', ({ file }) => repack(file, (all) => all.slice(0, -1))],
  [
    'its manifest signed by another key of the same id',
    'signature does not hold',
    ({ file, report: { keyId } }) =>
      repack(file, async (all) => {
        const other = await openKeyring('receipts', { create: true });
        const { signature } = other.sign(() => signedText(keyId, hashBytes(all.at(-2)[1])));
        return [...all.slice(0, -1), ['manifest.hmac.json', JSON.stringify({ keyId, signature })]];
      }),
  ],
  ['a key that leaves the store', 'no backup may have', withKey('default/../../outside')],
  ['a key under another', 'both a key and a folder', withKey(`${RECORD}/x`)],
  ['a misnamed blob', 'does not match its name', withKey(`default/blobs/00/${'0'.repeat(64)}`)],
  [
    'a gap in a ledger',
    'record 2 of library main is missing',
    (made) => signAnew(made, (objects) => objects.filter(({ key }) => key !== RECORD)),
  ],
])('a file with %s restores nothing', async (_, message, alter) => {
  const [made, target] = [await backedUp(), newHome()];
  await alter(made);
  await expect(restoreFrom(made.file, target.options)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  expect(existsSync(target.home)).toBe(false);
});

test('a backup outlives a rotation, but not the retirement or loss of its key', async () => {
  const { source, file, report } = await backedUp();
  await rotateKey('backups');
  expect((await backUp(`${file}2`, source.options)).keyId).not.toBe(report.keyId);
  expect(await restoreFrom(file, newHome().options)).toMatchObject({ keyId: report.keyId });
  await retireKey('backups', report.keyId);
  await expect(restoreFrom(file, newHome().options)).rejects.toThrow(
    `${report.keyId}, is not in this keyring`,
  );
  rmSync(keyFilePath('backups'));
  await expect(restoreFrom(`${file}2`, newHome().options)).rejects.toThrow('there is no keyring for backups');
  expect(existsSync(keyFilePath('backups'))).toBe(false);
});

test('a target with any data or any worker is refused', async () => {
  const [{ file }, used, served] = [await backedUp(), newHome(), newHome()];
  await used.store.putIfAbsent('third/runs/a/spec', Buffer.from('x'));
  await expect(restoreFrom(file, used.options)).rejects.toThrow('not empty: it holds third/runs/a/spec');
  expect(Object.keys(used.contents())).toEqual(['third/runs/a/spec']);
  afterTest(
    await announcePresence(
      served.store,
      () => ({ control: true, slots: 0, modules: [] }),
      () => undefined,
    ),
  );
  await expect(restoreFrom(file, served.options)).rejects.toThrow('workers are using this store');
});

test('a restore that was cut off blocks the store, and only its own file finishes it', async () => {
  const [{ source, file }, target] = [await backedUp(), newHome()];
  await backUp(`${file}2`, source.options);
  const put = FolderStore.prototype.putIfAbsent;
  const failing = jest.spyOn(FolderStore.prototype, 'putIfAbsent').mockImplementation(function (key, value) {
    return key === RECORD ? Promise.reject(new Error('cut off')) : put.call(this, key, value);
  });
  await expect(restoreFrom(file, target.options).finally(() => failing.mockRestore())).rejects.toThrow(
    'cut off',
  );

  for (const attempt of [
    () => new Ratchet(target.options).list(),
    () => backUp(`${file}3`, target.options),
    () => restoreFrom(`${file}2`, target.options),
  ])
    await expect(attempt()).rejects.toThrow('only partly restored');
  expect(await restoreFrom(file, target.options)).toMatchObject({ resumed: true });
  expect(target.contents()).toEqual(source.contents());
});

test('a backup that fails leaves no file, and replaces none', async () => {
  const { source, file } = await backedUp();
  const before = readFileSync(file, 'hex');
  await expect(backUp(file, source.options)).rejects.toThrow('overwrites nothing');
  await expect(backUp(`${file}2`, newHome().options)).rejects.toThrow('the store is empty');
  await expect(backUp(`${file}.d/x`, source.options)).rejects.toThrow("can't be written (ENOENT)");

  const get = FolderStore.prototype.get;
  const failing = jest.spyOn(FolderStore.prototype, 'get').mockImplementation(function (key) {
    return key === LONG_KEY ? Promise.reject(new Error('an outage')) : get.call(this, key);
  });
  await expect(backUp(`${file}2`, source.options).finally(() => failing.mockRestore())).rejects.toThrow(
    'an outage',
  );
  await source.store.delete(RECORD);
  await expect(backUp(`${file}2`, source.options)).rejects.toThrow('record 2 of library main is missing');
  expect([readdirSync(join(file, '..')), readFileSync(file, 'hex') === before]).toEqual([
    ['backup.tar'],
    true,
  ]);
});

test('neither goes through the API', async () => {
  withVariables({ RATCHET_URL: 'http://ratchet.invalid' });
  for (const command of [backUp, restoreFrom])
    await expect(command('backup.tar', newHome().options)).rejects.toThrow('Unset RATCHET_URL');
});
