// Runs inside scripts/rig/with-kubernetes; scripts/check-kubernetes starts it.
import { randomUUID } from 'node:crypto';
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { METHODS } from '../../bench/chaos/methods.mjs';
import { describeCluster, kubectl, pods, until } from './cluster.mjs';
import { meanGapMs, startProvider, turnsPerMinute } from './provider.mjs';
import { install, startClient, upgrade } from './release.mjs';

const SLOTS = 2;
const MOST_PODS = 4;
const DELAY_MS = 10_000;
const WINDOW_MS = 30_000;
const LEAST_SPEED_UP = 0.8 * MOST_PODS;
const ROLLOUT_PODS = 'app.kubernetes.io/component=rollout';
const OWN_PODS = 'app.kubernetes.io/component in (control, rollout, api)';

const engine = process.argv[2];
const key = randomUUID();
const { requests, origin } = await startProvider({ host: process.env.NODE_IP, key, delayMs: DELAY_MS });

const secondsSince = (time) => Math.round((Date.now() - time) / 1000);
const inFlight = () => requests.filter(({ end }) => !end);
const count = (among, flag) => among.filter((request) => request[flag]).length;
const note = (text) => console.error(`[${Math.round(process.uptime())} s] ${text}`);

function expect(holds, figures) {
  console.log(`${holds ? 'ok    ' : 'FAILED'} ${figures}`);
  if (!holds) process.exitCode = 1;
}

/** Waits until every rollout begun so far has had its last turn answered. */
async function rolloutsFinish() {
  const begun = new Set(requests.map(({ rollout }) => rollout));
  const finished = (id) =>
    requests.some(({ rollout, last, end, cut }) => rollout === id && last && end && !cut);
  await until('the rollouts under way to finish', 180, () => [...begun].every(finished));
}

/** How many rollouts began in one of these pods and went on in another. */
function movedFrom(gone) {
  const isGone = ({ from }) => gone.some(({ address }) => address === from);
  const theirs = new Set(requests.filter(isGone).map(({ rollout }) => rollout));
  const moved = requests.filter((request) => theirs.has(request.rollout) && !isGone(request));
  return new Set(moved.map(({ rollout }) => rollout)).size;
}

async function throughput(replicas) {
  const asked = Date.now();
  await until(`${replicas * SLOTS} turns in flight`, 180, () => inFlight().length >= replicas * SLOTS, 100);
  note(`${replicas * SLOTS} slots were in use after ${secondsSince(asked)} s`);
  const from = Date.now();
  await sleep(WINDOW_MS + DELAY_MS + 1000);
  note(`between two turns of a rollout: ${meanGapMs(requests, from)} ms, at a load of ${loadavg()[0]}`);
  return turnsPerMinute(requests, from, from + WINDOW_MS);
}

async function scaleUp() {
  const one = await throughput(1);
  await upgrade(`rollout.replicas=${MOST_PODS}`);
  const all = await throughput(MOST_PODS);
  expect(
    one > 0 && all / one >= LEAST_SPEED_UP,
    `by hand, 1 pod: ${one.toFixed(1)} turns a minute; ${MOST_PODS} pods: ${all.toFixed(1)}; ${(all / one).toFixed(2)} times as many`,
  );
}

async function eachMethod(ratchet) {
  const ids = Object.keys(METHODS).map((method) => `${method}-check`);
  for (const id of ids) await ratchet('submit', `${id}.json`, '--id', id);
  for (const id of ids) {
    const { status, usage } = JSON.parse(await ratchet('watch', id, '--json'));
    const { ok } = JSON.parse(await ratchet('verify', '--library', id, '--json'));
    expect(
      status === 'completed' && usage.calls > 0 && ok,
      `${id} is ${status} after ${usage.calls} calls, and verifies`,
    );
  }
}

/** The run is told to want one pod's slots and then all pods', and nobody tells Kubernetes. */
async function scaleByQueue(ratchet, id) {
  const replicas = async () =>
    Number(await kubectl('get', 'deployment/ratchet-rollout', '--output=jsonpath={.spec.replicas}'));
  await ratchet('update', id, `--concurrency=${SLOTS}`);
  await upgrade(
    `rollout.replicas=1,autoscaling.kind=queue,autoscaling.maxReplicas=${MOST_PODS},autoscaling.scaleDownSeconds=10`,
  );
  await until('one rollout pod', 180, async () => (await pods(ROLLOUT_PODS)).length === 1);
  const before = await replicas();
  const began = Date.now();
  await ratchet('update', id, `--concurrency=${MOST_PODS * SLOTS}`);
  await until('the Deployment to grow', 60, async () => (await replicas()) === MOST_PODS);
  const asked = secondsSince(began);
  await until('all slots to be in use', 180, () => inFlight().length >= MOST_PODS * SLOTS, 100);
  const filled = secondsSince(began);
  await ratchet('update', id, `--concurrency=${2 * SLOTS}`);
  await until('the Deployment to shrink', 120, async () => (await replicas()) === 2);
  const lost = count(
    requests.filter(({ start }) => start >= began),
    'repeat',
  );
  expect(
    before === 1 && lost === 0,
    `by the queue: ${before} pod became ${MOST_PODS} after ${asked} s, with all slots in use after ${filled} s; then 2; ${lost} turns repeated`,
  );
}

async function forceDelete() {
  const fleet = await pods(ROLLOUT_PODS);
  // Early in a later turn, so that there is both a request to lose and an earlier one to keep.
  const isExposed = ({ address }) =>
    inFlight().some(({ from, turn, start }) => from === address && turn > 0 && Date.now() - start < 500);
  const victim = await until('a pod in mid-rollout', 120, () => fleet.find(isExposed), 50);
  const deleted = Date.now();
  await kubectl('delete', 'pod', victim.name, '--force', '--grace-period=0');
  await sleep(DELAY_MS);
  await rolloutsFinish();

  const since = requests.filter(({ end }) => !end || end >= deleted);
  const exposed = since.filter(({ from }) => from === victim.address);
  const repeats = since.filter(({ repeat }) => repeat);
  const wasExposed = ({ rollout, turn }) =>
    exposed.some((lost) => lost.rollout === rollout && lost.turn === turn);
  const cut = count(exposed, 'cut');
  expect(
    cut > 0 && repeats.length <= Math.min(SLOTS, exposed.length) && repeats.every(wasExposed),
    `force-deleted pod: ${exposed.length} turns in flight, ${cut} cut off, ${repeats.length} repeated; ` +
      `${movedFrom([victim])} rollouts went on elsewhere, and all were done after ${secondsSince(deleted)} s`,
  );
}

async function rollingUpgrade() {
  await kubectl('rollout', 'status', 'deployment/ratchet-rollout', '--timeout=3m');
  const old = await pods(OWN_PODS);
  const began = Date.now();
  await upgrade('env[0].name=REVISION,env[0].value=second');
  const isOld = ({ name }) => old.some((pod) => pod.name === name);
  await until('the old pods to end', 240, async () => !(await pods(OWN_PODS)).some(isOld));
  const seconds = secondsSince(began);
  await rolloutsFinish();

  const since = requests.filter(({ end }) => !end || end >= began);
  const [cut, repeated, moved] = [count(since, 'cut'), count(since, 'repeat'), movedFrom(old)];
  expect(
    cut === 0 && repeated === 0 && moved > 0,
    `rolling upgrade: ${old.length} pods replaced in ${seconds} s; of ${since.length} turns, ${cut} cut off and ` +
      `${repeated} repeated; ${moved} rollouts handed over`,
  );
}

async function finish(ratchet, id) {
  const status = async () => JSON.parse(await ratchet('status', id, '--json'));
  const { status: state, concurrency } = await status();
  expect(state === 'running', `the run is ${state}, with a concurrency of ${concurrency}`);
  const wrong = requests.filter(({ turn, found }) => turn !== found).length;
  expect(
    wrong === 0,
    `${wrong} of ${requests.length} turns found a workspace other than the one left to them`,
  );
  await ratchet('cancel', id);
  await until('the run to be cancelled', 120, async () => (await status()).status === 'cancelled');
  // It exits 1 if the ledger is damaged.
  console.log(
    `ok     verify: ${JSON.stringify(JSON.parse(await ratchet('verify', '--library=check', '--json')))}`,
  );
}

try {
  note(`installing the chart with sandbox.engine=${engine}`);
  const ratchet = await startClient(await install({ engine, slots: SLOTS, origin, key }), origin);
  await eachMethod(ratchet);
  const { id } = JSON.parse(await ratchet('submit', 'ratchet.json'));
  note(`submitted ${id}: ${SLOTS} slots a pod, and replies that take ${DELAY_MS / 1000} s`);
  await scaleUp();
  await forceDelete();
  await rollingUpgrade();
  await scaleByQueue(ratchet, id);
  await finish(ratchet, id);
} catch (error) {
  expect(false, error.message);
}
if (process.exitCode) console.error(await describeCluster());
process.exit();
