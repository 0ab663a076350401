import { mapValuesAsync, range } from '../../core/collections';
import { verifyLedger } from '../../infra/ledger/verify';
import { handle } from '../../workflows/merge/process';
import { cardFor, copyOf, JOIN, ledgerIn, openDesk, storeRuns, verdictOn } from '../support/library';
import { latch } from '../support/waiting';

const OLD = { format: 'old', reader: 'old', writer: 'old' };
const NEW = { format: 'new', reader: 'new', writer: 'new' };
const ARTIFACTS = {
  format: { initial: 'old' },
  reader: { initial: 'old', dependsOn: ['format'] },
  writer: { initial: 'old', dependsOn: ['format'] },
};
/** Three intents, the record and three deletions, each with a moment before and after it. */
const MOMENTS = 2 * 7;

async function readerSees(store) {
  const ledger = ledgerIn(store);
  return mapValuesAsync((await ledger.state()).dev, ({ blob }) => ledger.archive.text(blob));
}

/** Brings a breaking change to the point where one verdict commits it. `fault` strikes at one moment of the commit. */
async function aboutToCommit({
  moment,
  fault,
  around,
  touched = Object.keys(NEW),
  artifacts = ARTIFACTS,
  store,
}) {
  store ??= await copyOf(await storeRuns(['run'], { artifacts }));
  const [events, views] = [[], []];
  let countdown = Infinity;
  const pass = async () => {
    if (countdown < Infinity) views.push(await readerSees(store));
    if (countdown-- === 0) await fault();
  };
  const watched =
    (write) =>
    async (...args) => {
      await pass();
      const result = await write.apply(store, args);
      await pass();
      return result;
    };
  const faulty = {
    get: (key) => store.get(key),
    list: (key) => store.list(key),
    putIfAbsent: watched(store.putIfAbsent),
    delete: watched(store.delete),
  };
  const context = await openDesk(faulty, async (_, notice) => Boolean(events.push(...notice.events) + 1), {
    around,
    epoch: moment === undefined ? 100 : 0,
  });
  let sequence = 0;
  const send = (request) => handle(context, [{ run: 'run', sequence: ++sequence, requests: [request] }]);
  await send(JOIN);
  const edits = touched.map((id) => [id, 'text', 'new', 'old']);
  await send({
    type: 'cards',
    cards: [await cardFor(ledgerIn(store).archive, context.state.library.dev, edits, { breaking: true })],
  });
  const commit = () => {
    countdown = moment ?? Infinity;
    const ticket = events.find((event) => event.ticket)?.ticket;
    return ticket && send(verdictOn(ticket, 'accept'));
  };
  return { store, context, events, views, commit };
}

async function expectWhole(store, views) {
  const ledger = ledgerIn(store);
  expect(views.filter((view) => new Set(Object.values(view)).size > 1)).toEqual([]);
  expect(await verifyLedger(ledger)).toMatchObject({ ok: true, prepared: 0 });
  expect(await readerSees(store)).toEqual(NEW);
  // Once, and only the contract that was broken has moved.
  expect((await ledger.state()).dev).toMatchObject({
    format: { version: 2, contract: 2 },
    reader: { version: 2, contract: 1 },
    writer: { version: 2, contract: 1 },
  });
}

test('the moments that are tested are all that a commit has', async () => {
  const { commit, views } = await aboutToCommit({ moment: 1000 });
  await commit();
  expect([views.length, views[0], views.at(-1)]).toEqual([MOMENTS, OLD, NEW]);
});

describe.each(range(MOMENTS))('at moment %d of a commit', (moment) => {
  test('a worker dies, and its activity is tried again', async () => {
    const around = (attempt) => attempt().catch(attempt);
    const { store, commit, views, events } = await aboutToCommit({
      moment,
      around,
      fault: () => Promise.reject(new Error('crash')),
    });
    await commit();
    await expectWhole(store, views);
    expect(events.filter(({ type }) => type === 'committed')).toHaveLength(1);
  });

  test('the whole workflow is lost, and the next one recovers', async () => {
    const { store, commit, views } = await aboutToCommit({
      moment,
      fault: () => Promise.reject(new Error('crash')),
    });
    await expect(commit()).rejects.toThrow('crash');
    const next = await aboutToCommit({ store });
    expect((await verifyLedger(ledgerIn(store))).prepared).toBe(0);
    await next.commit();
    await expectWhole(store, views);
  });

  test('the committer freezes, and wakes as a zombie after its successor has committed', async () => {
    const [frozen, woken] = [latch(), latch()];
    const zombie = await aboutToCommit({ moment, fault: () => (frozen.open(), woken.opened) });
    const committing = zombie.commit();
    await frozen.opened;
    await (await aboutToCommit({ store: zombie.store })).commit();
    woken.open();
    await committing;
    await expectWhole(zombie.store, zombie.views);
    expect(zombie.context.state.library.dev).toEqual((await ledgerIn(zombie.store).state()).dev);
  });
});

test('a breaking change that lacks one adapter lands not at all', async () => {
  const { store, events, commit } = await aboutToCommit({ touched: ['format', 'reader'] });
  await commit();
  expect(events.at(-1).settlements).toMatchObject([
    { outcome: 'no-adapter', reason: expect.stringContaining('writer') },
  ]);
  expect(await readerSees(store)).toEqual(OLD);
});

test('an artifact that fails its check aborts those that were staged before it', async () => {
  const { store, events, commit } = await aboutToCommit({
    artifacts: { ...ARTIFACTS, writer: { ...ARTIFACTS.writer, frozen: true } },
  });
  await commit();
  expect(events.at(-1).settlements).toMatchObject([{ outcome: 'frozen' }]);
  expect([await readerSees(store), (await ledgerIn(store).records.read(2)).entry.kind]).toEqual([
    OLD,
    'abort',
  ]);
  expect(await verifyLedger(ledgerIn(store))).toMatchObject({ ok: true, prepared: 0 });
});
