import fc from 'fast-check';
import { range } from '../../core/collections';
import { snapshotOf } from '../../infra/backup/snapshot';
import { journalKey } from '../../infra/runs/journal';
import { Archive, blobKey } from '../../infra/store/archive';
import { collectionsOf } from '../../infra/store/collections';
import { hashBytes } from '../../infra/store/hashing';
import { MemoryStore } from '../../infra/store/memory-store';
import { numbered } from '../../infra/store/sequence';

async function snapshot(store) {
  const objects = new Map();
  for await (const { key, value } of snapshotOf(store, console.error)) {
    if (objects.has(key)) throw new Error(`${key} came twice`);
    objects.set(key, String(value));
  }
  return objects;
}

/** Runs that never end, as [key, ...the keys that it needs], in the order of writing. */
function* writes() {
  for (let step = 1; ; step++) {
    const [hash, run] = [hashBytes(String(step)), `runs/r${Math.floor(step / 4)}`];
    const [blob, spec, score] = [blobKey(hash), `${run}/spec`, journalKey(hash, 'score')];
    const turns = range(3).map((turn) => journalKey(hash, `turn${turn}`));
    const [record, progress] = [`libraries/main/records/`, `${run}/progress/`];
    const before = (folder, number) => (number > 1 ? [folder + numbered(number - 1)] : []);
    const nth = step < 4 ? step : (step % 4) + 1;
    yield [blob];
    yield [spec];
    for (const [turn, key] of turns.entries()) yield [key, blob, ...turns.slice(0, turn)];
    yield [score, ...turns];
    yield [`later-method/${step}`, blob, score];
    yield [`${run}/results/t/${step}`, score, spec];
    yield [record + numbered(step), blob, spec, `later-method/${step}`, ...before(record, step)];
    yield [`libraries/main/snapshots/${numbered(step)}`, record + numbered(step)];
    yield [
      progress + numbered(nth),
      record + numbered(step),
      `${run}/results/t/${step}`,
      ...before(progress, nth),
    ];
  }
}

test('however writes fall between and into listings, a snapshot holds all that its records need', async () => {
  const bursts = fc.array(fc.nat(30), { minLength: 60, maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 60 }), bursts, async (atFirst, later) => {
      const [store, pending, left] = [new MemoryStore(), writes(), [...later]];
      const write = async (count) => {
        for (let done = 0; done < count; done++) {
          const [key, ...needs] = pending.next().value;
          await store.putIfAbsent(`default/${key}`, Buffer.from(JSON.stringify(needs)));
        }
      };
      await write(atFirst);
      // Of what is created during a listing, any may be shown.
      const list = async (folder) => {
        const before = await store.list(folder);
        await write(left.pop() ?? 0);
        const isShown = (name) => before.includes(name) || hashBytes(name + left.length) < '8';
        return (await store.list(folder)).filter(isShown);
      };
      const objects = await snapshot({ get: (key) => store.get(key), list });
      const needed = [...objects.values()].flatMap((needs) => JSON.parse(needs));
      expect(needed.filter((key) => !objects.has(`default/${key}`))).toEqual([]);
      expect(objects.has(`default/${blobKey(hashBytes('1'))}`)).toBe(true);
    }),
    { numRuns: 40 },
  );
});

test("the journal's bulk is read before the runs, so that their usage lacks few calls", async () => {
  const store = new MemoryStore();
  const keys = [journalKey(hashBytes('1'), 'score'), `runs/r1/progress/${numbered(1)}`].map(
    (key) => `default/${key}`,
  );
  for (const key of keys) await store.putIfAbsent(key, Buffer.from('[]'));
  expect([...(await snapshot(store)).keys()]).toEqual(keys);
});

test('a collection beside it may take garbage, but not an upload that is stored again', async () => {
  const store = new MemoryStore();
  const archive = new Archive(store, 'default');
  const [garbage, upload] = [await archive.putBlob('garbage'), await archive.putBlob('upload')].map(
    (hash) => `default/${blobKey(hash)}`,
  );
  let hasCollected = false;
  const get = async (key) => {
    if (key !== upload || hasCollected) return key === garbage ? undefined : store.get(key);
    hasCollected = true;
    await collectionsOf(archive).createOrAdopt(1, { running: false, at: Date.now() });
    return undefined;
  };
  expect([...(await snapshot({ get, list: (folder) => store.list(folder) }))]).toEqual([[upload, 'upload']]);
});
