import { range } from '../../core/collections';
import { Archive } from '../../infra/store/archive';
import { FolderStore } from '../../infra/store/folder-store';
import { MemoryStore } from '../../infra/store/memory-store';
import { S3Store } from '../../infra/store/s3-store';
import { numbered, Sequence } from '../../infra/store/sequence';
import { scratchFolder } from '../support/cleanup';
import { describeWithMinio, minio } from '../support/minio';
import { withVariables } from '../support/variables';

async function openS3() {
  withVariables((await minio()).env);
  return new S3Store('ratchet', 'some/prefix/');
}

describe('the folder store', () => {
  keepsTheContract(() => new FolderStore(scratchFolder()));
});
describe('the memory store', () => {
  keepsTheContract(() => new MemoryStore());
});
describeWithMinio('the S3 store', () => keepsTheContract(openS3));

function keepsTheContract(open) {
  test('keeps bytes, empty ones too, until they are deleted', async () => {
    const store = await open();
    for (const value of [Buffer.from([0, 255, 10]), Buffer.alloc(0)]) {
      expect(await store.get('a/b')).toBeUndefined();
      await store.putIfAbsent('a/b', value);
      expect(await store.get('a/b')).toEqual(value);
      await store.delete('a/b');
      await store.delete('a/b');
    }
  });

  test('lets exactly one of many racing writers win', async () => {
    const store = await open();
    const won = await Promise.all(
      range(30).map((writer) => store.putIfAbsent('a/race', Buffer.from(String(writer)))),
    );
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(String(await store.get('a/race'))).toBe(String(won.indexOf(true)));
  });

  test('lists the names directly under a folder, in order', async () => {
    const store = await open();
    for (const key of ['a/z', 'a/b/c', 'a/b/d', 'a/B', 'ab/x'])
      await store.putIfAbsent(key, Buffer.from('.'));
    expect([await store.list('a'), await store.list('none')]).toEqual([['B', 'b', 'z'], []]);
    expect((await store.list('')).filter((name) => name !== '@fleet')).toEqual(['a', 'ab']);
  });

  test('lists past one page, and keeps names that look like numbers', async () => {
    const [store, names] = [await open(), range(1010).map(numbered)];
    for (const start of range(10))
      await Promise.all(
        names
          .slice(101 * start, 101 * start + 101)
          .map((name) => store.putIfAbsent(`a/${name}`, Buffer.from('.'))),
      );
    expect([await store.list('a'), await store.list(`a/${names[0]}`)]).toEqual([names, []]);
  });
}

test('a key cannot leave the folder', async () => {
  await expect(new FolderStore(scratchFolder()).get('a/../../b')).rejects.toThrow('Invalid store key');
});

test('a record of a later format asks for an upgrade', async () => {
  const store = new MemoryStore();
  await store.putIfAbsent('default/a', Buffer.from('{"format": 99, "value": 1}'));
  await expect(new Archive(store, 'default').read('a')).rejects.toThrow('Upgrade Ratchet');
});

test('a sequence finds its last record at every length', async () => {
  const sequence = new Sequence(new Archive(new MemoryStore(), 'default'), 's');
  expect(await sequence.last()).toBeUndefined();
  for (const number of range(40, 1)) {
    await sequence.createOrAdopt(number, -number);
    expect(await sequence.last()).toEqual({ number, value: -number });
  }
});
