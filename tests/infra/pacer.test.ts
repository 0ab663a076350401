// Workers and runs against simulated rate limits, on a clock of the test's own.
import { range } from '../../core/collections';
import { Pacer } from '../../infra/fleet/pacer';
import { slotsWanted } from '../../infra/fleet/demand';
import { ReplicaPolicy } from '../../workers/autoscaler';

beforeEach(() => jest.useFakeTimers({ now: 1e9 }));
afterEach(() => jest.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Each says how long a request must wait: 0 if it may go. */
function bucket(perSecond, size) {
  let [level, at] = [size, Date.now()];
  return () => {
    [level, at] = [Math.min(size, level + ((Date.now() - at) * perSecond) / 1000), Date.now()];
    return level >= 1 ? (level--, 0) : Math.ceil(1 / perSecond) * 1000;
  };
}

function windows(perSecond, seconds) {
  const [used, began] = [new Map(), Date.now()];
  return () => {
    const window = Math.floor((Date.now() - began) / 1000 / seconds);
    used.set(window, (used.get(window) ?? 0) + 1);
    return used.get(window) <= perSecond * seconds ? 0 : began + 1000 * (window + 1) * seconds - Date.now();
  };
}

/** `runs` gives each run's slots, which are spread over the workers. */
async function simulate(waitFor, { workers, runs, seconds }) {
  const pacers = range(workers).map(() => new Pacer());
  const [passed, end] = [{}, Date.now() + 1000 * seconds];
  let refused = 0;
  const slot = async (run, pacer) => {
    while (Date.now() < end) {
      const turn = await pacer.awaitTurn(run, () => Date.now() >= end);
      const wait = turn && waitFor();
      if (wait === 0) passed[run] = (passed[run] ?? 0) + 1;
      else if (turn) refused++;
      await sleep(wait ? 20 : 500);
      if (wait) pacer.refused(turn, wait);
      await sleep(wait ?? 0);
    }
  };
  for (const [run, slots] of Object.entries(runs))
    for (const at of range(slots)) void slot(run, pacers[at % workers]);
  await jest.advanceTimersByTimeAsync(1000 * seconds);
  const all = Object.values(passed).reduce((sum, count) => sum + count, 0);
  return { passed, rate: all / seconds, refusedShare: refused / (all + refused) };
}

test.each([
  ['a shallow bucket', 20, () => bucket(20, 5), 1],
  ['a shallow bucket', 20, () => bucket(20, 5), 4],
  ["a minute's bucket", 10, () => bucket(10, 600), 2],
  ['a slow bucket', 1, () => bucket(1, 3), 1],
  ['windows of a minute', 10, () => windows(10, 60), 2],
  ['windows of a second', 10, () => windows(10, 1), 2],
])(
  'against %s of %d a second, workers stay near the limit and are seldom refused',
  async (_, perSecond, limit, workers) => {
    const { rate, refusedShare } = await simulate(limit(), { workers, runs: { large: 64 }, seconds: 240 });
    expect(rate).toBeGreaterThan(0.85 * perSecond);
    expect(refusedShare).toBeLessThan(perSecond < 5 ? 0.35 : 0.15);
  },
);

test('a small run gets nearly all that it asks for beside a large one', async () => {
  const { passed } = await simulate(bucket(20, 5), {
    workers: 2,
    runs: { large: 128, small: 2 },
    seconds: 120,
  });
  // Alone, its two slots would make 4 calls a second. By its share of the slots it would get 0.3.
  expect(passed.small / 120).toBeGreaterThan(2.5);
});

test('a limit that is lifted is soon left behind', async () => {
  const [limited, liftedAt] = [bucket(2, 2), Date.now() + 30_000];
  const { rate } = await simulate(() => (Date.now() < liftedAt ? limited() : 0), {
    workers: 1,
    runs: { large: 16 },
    seconds: 120,
  });
  expect(rate).toBeGreaterThan(16);
});

test("the queue counts each run once, by any worker's latest word", () => {
  const at = Date.now();
  const reports = [
    { a: { slots: 8, at }, b: { slots: 4, at: at - 9 }, gone: { slots: 9, at: at - 1e6 } },
    { a: { slots: 0, at: at - 5 }, b: { slots: 2, at } },
  ];
  expect(slotsWanted(reports)).toBe(10);
});

test('the fleet grows at once, within its limits, and shrinks only after a quiet time', () => {
  const policy = new ReplicaPolicy({ slots: 8, least: 1, most: 4, scaleDownSeconds: 600 });
  const looks = [
    [0, 3, 0],
    [17, 3, 601],
    [1000, 3, 602],
    [0, 4, 1100],
    [0, 4, 1203],
  ];
  expect(
    looks.map(([wanted, current, seconds]) => policy.replicasFor(wanted, current, 1000 * seconds)),
  ).toEqual([3, 3, 4, 4, 1]);
});
