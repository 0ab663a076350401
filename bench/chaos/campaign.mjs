// One cluster, with a run of each method always under way, through a seeded series of faults. It prints its findings as JSON.
// Usage: campaign.mjs SEED FAULTS [--latency MS] [--upgrade-from CLI]
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { memoize } from 'es-toolkit';
import { environmentOf } from '../../dist/client/environment.js';
import { Ratchet } from '../../dist/client/index.js';
import { seededRandom, shuffled } from '../../dist/core/random.js';
import { CLI } from '../engine/ratchet.mjs';
import { latency } from '../worlds/serve.mjs';
import { checkRun, leaksIn, SLACK_MS } from './checks.mjs';
import { Cluster, ROLES, until } from './cluster.mjs';
import { FAULTS, upgrade } from './faults.mjs';
import { METHODS, serveMethods, writeConfig } from './methods.mjs';

const options = { latency: { type: 'string', default: '3000' }, 'upgrade-from': { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [seed, count] = positionals.map(Number);
const oldCli = values['upgrade-from'];
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const faults = [];
const timing = seededRandom('latency', seed);
let meanMs = Number(values.latency);

/** A worker that was frozen may have looked in the journal before that. */
function noteIfStored(call) {
  const entry =
    call.rollout &&
    join(
      cluster.disk,
      `data/ratchet/chaos/default/journal/${call.rollout.slice(0, 2)}/${call.rollout}.score/xl.meta`,
    );
  const storedAt = (entry && statSync(entry, { throwIfNoEntry: false })?.mtimeMs) ?? Infinity;
  const wasFrozen = faults.some(
    ({ name, ended = Infinity }) => name.includes('frozen') && call.began < ended + SLACK_MS,
  );
  call.wasStored = call.began - storedAt > SLACK_MS && !wasFrozen;
}

const { calls, origin } = await serveMethods({
  latencyMs: () => latency(meanMs, timing),
  onCall: noteIfStored,
});
const cluster = await Cluster.open(mkdtempSync(join(tmpdir(), 'ratchet-chaos-')), origin);
Object.assign(process.env, cluster.env);
execFileSync(process.execPath, [CLI, 'keys', 'rotate', 'receipts'], { stdio: 'ignore' });
await Promise.all(ROLES.map((_, place) => cluster.startWorker(place, oldCli ?? CLI)));

const ratchet = new Ratchet();
const ids = [];
const current = new Map();
let pauses = 0;

async function submit(method, cli) {
  const id = `${method}-${ids.length}`;
  const file = writeConfig(cluster.folder, id, origin);
  if (cli) await promisify(execFile)(process.execPath, [cli, 'submit', file, '--id', id]);
  else await persistently(() => ratchet.submit(file, { id }));
  ids.push(id);
  current.set(method, id);
}

/** As a user would, whose command meets a cluster that is still coming back. */
async function persistently(act) {
  for (let tries = 1; ; tries++) {
    try {
      return await act();
    } catch (error) {
      if (tries === 30) throw error;
      await sleep(1000);
    }
  }
}

/** Does what the runbook asks of an operator. True once every run has ended. */
async function tend({ resumes = false, replaces = true } = {}) {
  await cluster.replaceCrashed(CLI);
  let unfinished = 0;
  for (const [method, id] of current) {
    const run = await persistently(() => ratchet.run(id));
    const { status, phase, pauseReason } = await persistently(() => run.status());
    if (status === 'paused') {
      console.error(`${id} paused: ${pauseReason}`);
      pauses++;
      await persistently(() => run.release({}));
    } else if (resumes) await persistently(() => run.start());
    if (phase !== 'finished') unfinished++;
    else if (replaces) await submit(method);
  }
  return unfinished === 0;
}

async function inject(name, act, random) {
  // A fault that meets no call proves little. If every run ends meanwhile, new ones begin.
  for (let waits = 1; !calls.some(({ ended }) => ended === undefined); waits++) {
    await sleep(50);
    if (waits % 60 === 0) await tend();
    if (waits > 6000) throw new Error(`no call for five minutes after ${faults.at(-1)?.name}`);
  }
  const fault = { name, began: Date.now(), workers: [] };
  faults.push(fault);
  Object.assign(fault, { workers: await act(cluster, random), ended: Date.now() });
}

const random = seededRandom('faults', seed);
const kinds = Object.entries(FAULTS).filter(([, { needsOwnDisk }]) => cluster.hasOwnDisk || !needsOwnDisk);
const weighed = kinds.flatMap((kind) => Array(kind[1].weight).fill(kind));
const problems = [];
try {
  for (const method of Object.keys(METHODS)) await submit(method, oldCli);
  if (oldCli) {
    const made = 20 + 60 * random();
    await until('the earlier release to make calls', () => calls.length > made);
    await inject('a rolling upgrade', upgrade, random);
  }
  // Every kind comes once, so that a short campaign has them all.
  const deck = shuffled(kinds, random);
  while (faults.length < count) {
    const [name, { inject: act, needsResume }] = deck.pop() ?? weighed[Math.floor(random() * weighed.length)];
    await sleep(1000 * random());
    await inject(name, act, random);
    await tend({ resumes: needsResume });
    if (faults.length % 10 === 0)
      console.error(`seed ${seed}: ${faults.length} faults, ${ids.length} runs, ${calls.length} calls`);
  }
  meanMs = 0;
  await until('the runs to end', () => sleep(500).then(() => tend({ replaces: false })));
} catch (error) {
  problems.push(error.message);
}

const { archive } = environmentOf({});
// Each run's check reads the whole journal.
for (const method of ['read', 'list']) archive[method] = memoize(archive[method].bind(archive));
const runs = [];
for (const id of ids)
  runs.push(
    await checkRun(
      ratchet,
      archive,
      id,
      calls.filter(({ run }) => run === id),
      faults,
    ),
  );
if (cluster.crashes > 0) problems.push(`${cluster.crashes} workers crashed`);
problems.push(...runs.flatMap((run) => run.problems), ...(await leaksIn(cluster)));
if (problems.length > 0)
  console.error(
    cluster.logs
      .flatMap(({ log }) => log.split('\n').filter((line) => /"level":(?:50|"error")/.test(line)))
      .slice(-10)
      .join('\n'),
  );
const total = (key) => runs.reduce((sum, run) => sum + run[key], 0);
const figures = {
  runs: runs.length,
  calls: total('calls'),
  repeated: total('repeated'),
  exposed: total('exposed'),
  pauses,
};
process.stdout.write(
  `${JSON.stringify({ faults: faults.map(({ name }) => name), ...figures, problems })}\n`,
  () => process.exit(),
);
