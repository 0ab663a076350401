import { openKeyring } from '../../infra/keys/keyring';
import { outlineKeyring, retireKey, rotateKey } from '../../infra/keys/rotation';
import { experienceNames, Receipts } from '../../infra/receipts/receipts';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';

const PAYLOAD = { command: 'probe', arguments: [], passed: false, output: '', artifacts: {} };

async function issuer() {
  await openKeyring('receipts', { create: true });
  const store = new MemoryStore();
  const [ours, theirs] = ['acme', 'rival'].map((tenant) => new Archive(store, tenant));
  return { ours, theirs, receipts: await Receipts.open(ours, 'family') };
}

afterEach(() => jest.restoreAllMocks());

test('a change to any field makes a receipt a forgery', async () => {
  const { ours, receipts } = await issuer();
  const receipt = receipts.sign('evidence', PAYLOAD, 300);
  const key = `receipts/issued/${await receipts.keep(receipt)}`;
  expect(await receipts.read('evidence', receipt.nonce)).toEqual({ ...PAYLOAD, family: 'family' });
  const changes = {
    ...{ version: 2, algorithm: 'none', keyId: 'other', purpose: 'benchmark', tenant: 'rival', issuedAt: 1 },
    ...{
      expiresAt: 9e12,
      nonce: '0'.repeat(32),
      payload: { ...receipt.payload, passed: true },
      signature: '',
    },
  };
  expect(Object.keys(changes).sort()).toEqual(Object.keys(receipt).sort());
  for (const [field, value] of Object.entries(changes)) {
    await ours.delete(key);
    await ours.create(key, { ...receipt, [field]: value });
    await expect(receipts.read('evidence', receipt.nonce)).rejects.toThrow('it is forged');
  }
});

test('a receipt is bound to its tenant, its purpose and its family', async () => {
  const { ours, theirs, receipts } = await issuer();
  const receipt = receipts.sign('evidence', PAYLOAD, 300);
  const [id, rival] = [await receipts.keep(receipt), await Receipts.open(theirs, 'family')];
  await expect(rival.read('evidence', id)).rejects.toThrow('no such receipt');
  await expect(rival.read('evidence', `../../../acme/receipts/issued/${id}`)).rejects.toThrow(
    'no such receipt',
  );
  await rival.keep(receipt);
  const other = await Receipts.open(ours, 'other');
  for (const [reader, purpose] of [
    [rival, 'evidence'],
    [receipts, 'benchmark'],
    [other, 'evidence'],
  ])
    await expect(reader.read(purpose, id)).rejects.toThrow('another tenant, purpose or family');
});

test('a receipt holds from 30 s before its issue until it expires', async () => {
  const { receipts } = await issuer();
  const receipt = receipts.sign('evidence', PAYLOAD, 300);
  const verdicts = [];
  for (const ms of [-30_001, -30_000, 300_000, 300_001]) {
    jest.spyOn(Date, 'now').mockReturnValue(receipt.issuedAt + ms);
    const reading = receipts.read('evidence', await receipts.keep(receipt));
    verdicts.push(
      await reading.then(
        () => 'valid',
        ({ message }) => message.split(': ')[1],
      ),
    );
  }
  expect(verdicts).toEqual(['it is dated in the future', 'valid', 'valid', 'it has expired']);
});

test('of racing uses one gets a receipt, and a copy under another name is a replay', async () => {
  const { ours, receipts } = await issuer();
  const receipt = receipts.sign('evidence', PAYLOAD, 300);
  const id = await receipts.keep(receipt);
  const uses = await Promise.allSettled(['a', 'b', 'a', 'c'].map((use) => receipts.spend(id, use)));
  expect(uses.map(({ status }) => status === 'fulfilled')).toEqual([true, false, true, false]);
  await ours.create(`receipts/issued/${'a'.repeat(32)}`, receipt);
  await expect(receipts.read('evidence', 'a'.repeat(32))).rejects.toThrow('used before');
});

test('after a rotation old receipts hold, until their key is retired', async () => {
  const { ours, receipts } = await issuer();
  await receipts.keep(receipts.sign('experience', { reward: 1 }, 300));
  const [[name], { keys }] = [await experienceNames(ours, 'family'), await outlineKeyring('receipts')];
  const read = async () => (await Receipts.open(ours, 'family')).experience(name);
  await rotateKey('receipts');
  expect((await Receipts.open(ours, 'family')).sign('evidence', PAYLOAD, 1).keyId).not.toBe(keys[0].id);
  expect(await read()).toMatchObject({ reward: 1 });
  await retireKey('receipts', keys[0].id);
  expect(await read()).toBe('forged');
});
