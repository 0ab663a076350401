import fc from 'fast-check';
import { reportOf } from '../../dist/client/views/report';
import { Views } from '../../client/views/views';
import { recordsForCurve } from '../../core/run/curve';
import { wilsonInterval } from '../../core/statistics/wilson';
import { RunRecords, shortTrialName } from '../../infra/runs/run-records';
import { Archive } from '../../infra/store/archive';
import { openStore } from '../../infra/store/open-store';
import { openHome } from '../support/stored-home';

function viewsOfStoredHome() {
  const { home } = openHome('v1').project;
  const store = openStore(undefined, home);
  const archive = new Archive(store, 'default');
  return { store, archive, views: new Views({ home, store, archive }) };
}

test("Wilson's interval has its textbook values", () => {
  const rounded = (mean, count) => wilsonInterval(mean, count).map((end) => Number(end.toFixed(4)));
  expect([rounded(0.5, 100), rounded(0, 10), rounded(1, 10)]).toEqual([
    [0.4038, 0.5962],
    [0, 0.2775],
    [0.7225, 1],
  ]);
});

test('the curve takes a bounded, rising choice of records, from the first to the last', () => {
  fc.assert(
    fc.property(fc.oneof(fc.integer({ min: 1, max: 1000 }), fc.integer({ min: 1, max: 1e8 })), (count) => {
      const numbers = recordsForCurve(count);
      expect([numbers[0], numbers.at(-1), numbers.length <= 257]).toEqual([1, count, true]);
      expect(numbers.every((number, index) => index === 0 || number > numbers[index - 1])).toBe(true);
    }),
  );
});

test("a run's page reads a few hundred records however long it is, and its proposals only those that are new", async () => {
  const { store, archive, views } = viewsOfStoredHome();
  const { progress } = new RunRecords(archive, 'rules');
  const { number, value } = await progress.last();
  const get = store.get.bind(store);
  let [length, reads] = [50_000, 0];
  store.get = (key) => {
    reads++;
    const wanted = Number(/rules\/progress\/(\d+)/.exec(key)?.[1] ?? 0);
    if (wanted <= number || wanted > length) return get(key);
    return Promise.resolve(Buffer.from(JSON.stringify({ format: 1, value: { ...value, events: [] } })));
  };
  const readsFor = async (name) => {
    reads = 0;
    await views.read(name, { run: 'rules' });
    return reads;
  };
  expect(await readsFor('overview')).toBeLessThan(400);
  length = 2000;
  expect([(await readsFor('proposals')) > 2000, (await readsFor('proposals')) < 100]).toEqual([true, true]);
});

test("a family's hidden scenarios and a run's sealed rows are in no view", async () => {
  const { views, archive } = viewsOfStoredHome();
  for (const [run, refusal] of [
    ['family', 'hidden scenarios are not shown'],
    ['rules', 'no such'],
  ]) {
    const records = new RunRecords(archive, run);
    const trial = shortTrialName((await records.status()).finalTrial);
    const [{ after }] = await records.results(trial);
    await expect(views.read('pairs', { run, trial })).rejects.toThrow(refusal);
    await expect(views.read('rollout', { run, rollout: after.rollout })).rejects.toThrow(refusal);
  }
  await expect(views.read('tasks', { run: 'family' })).rejects.toThrow('hidden');
  const sealed = await (await new RunRecords(archive, 'rules').tasks()).tasks('test');
  const report = await reportOf(views.environment, 'rules');
  expect([sealed.length > 0, sealed.filter(({ id }) => report.includes(id))]).toEqual([true, []]);
});
