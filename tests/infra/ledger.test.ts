import fc from 'fast-check';
import { range } from '../../core/collections';
import { applyRecord, draftOf, EMPTY_LIBRARY } from '../../core/ledger/library';
import { Ledger, RECORDS_PER_SNAPSHOT } from '../../infra/ledger/ledger';
import { verifyLedger } from '../../infra/ledger/verify';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { numbered } from '../../infra/store/sequence';

const ledgerIn = (store) => new Ledger(new Archive(store, 'default'), 'library');

async function commit(ledger, state, operation) {
  const blob = await ledger.archive.putBlob(operation);
  const dev = { a: { version: (state.dev.a?.version ?? 0) + 1, blob, contract: 1 } };
  return ledger.append(draftOf(state, operation, { kind: 'commit', run: 'r', dev, diff: blob, cards: [] }));
}

async function storeWith(records) {
  const store = new MemoryStore();
  let state = EMPTY_LIBRARY;
  for (const number of range(records))
    state = applyRecord(state, await commit(ledgerIn(store), state, `op${number}`));
  return store;
}

test('writers with stale views, in any order, build one chain and all adopt it', async () => {
  const property = fc.asyncProperty(fc.array(fc.nat(3), { maxLength: 150, size: 'max' }), async (turns) => {
    const ledger = ledgerIn(new MemoryStore());
    const [views, won] = [range(4).map(() => EMPTY_LIBRARY), []];
    for (const [turn, writer] of turns.entries()) {
      const stored = await commit(ledger, views[writer], `op${turn}`);
      if (stored.operation === `op${turn}`) won.push(stored.operation);
      expect(stored.operation).toBe(won[stored.number - 1]);
      views[writer] = applyRecord(views[writer], stored);
    }
    expect(await ledger.state()).toEqual(views.find(({ records }) => records === won.length));
    expect(await verifyLedger(ledger)).toMatchObject({ ok: true, records: won.length });
  });
  await fc.assert(property, { numRuns: 40 });
});

test('verify finds any record that was changed, and any but the last that was removed', async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 39 }),
    fc.option(fc.nat()),
    async (number, position) => {
      const [store, key] = [await storeWith(40), `default/libraries/library/records/${numbered(number)}`];
      const bytes = Buffer.from(await store.get(key));
      await store.delete(key);
      if (position !== null) {
        bytes[position % bytes.length] ^= 1;
        await store.putIfAbsent(key, bytes);
      }
      expect((await verifyLedger(ledgerIn(store))).ok).toBe(false);
    },
  );
  await fc.assert(property, { numRuns: 80 });
});

test('reading the head does not grow with the history', async () => {
  const store = await storeWith(20 * RECORDS_PER_SNAPSHOT + 3);
  const get = jest.spyOn(store, 'get');
  expect((await ledgerIn(store).state()).dev.a.version).toBe(643);
  expect(get.mock.calls.length).toBeLessThan(20);
});
