import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { cacheFolder } from '../../dist/infra/host/settings.js';
import { tasksOf } from '../worlds/worlds.mjs';

export const RUNNERS = fileURLToPath(new URL('../peers', import.meta.url));

const DEFAULTS = { label: 'defaults', settings: {} };
const SCREENED = { screen: true, validation: 100 };
const UNVERIFIED = { self_verify: false, validation: 100 };
const ASYNC = { asynchronous: true, staleness: 'full' };
// Width is how many edits are judged as one, so more slots are best spent on validation alone.
const AGENTDESCENT_NOISY = [{ label: 'rounds of 8, screened', settings: { ...SCREENED, n_workers: 8 } }];

const GREEDY = { reflection_minibatch_size: 1, candidate_selection_strategy: 'current_best', validation: 60 };
const MERGING = {
  ...GREEDY,
  candidate_selection_strategy: 'top_k_pareto',
  components: 12,
  use_merge: true,
  max_merge_invocations: 100,
};
const GEPA_NOISY = [{ label: 'merging 12 components', settings: MERGING }];

/**
 * For each peer and case, the best settings that a sweep found, the best first, or its defaults; the runners in ../peers
 * explain the keys. A case is named by its world, then `Latency` if that is on, then its slots.
 * "Screened" is a policy of ours in AgentDescent's screen hook; the rest are the peers' own options.
 */
export const PEER_SETTINGS = {
  agentdescent: {
    diffuse8: [DEFAULTS],
    noisy8: AGENTDESCENT_NOISY,
    rewrite8: [{ label: 'rounds of 4, screened', settings: { ...SCREENED, n_workers: 4 } }],
    hostile8: [{ label: 'rounds of 1, screened', settings: { ...SCREENED, n_workers: 1 } }],
    // There is nothing to learn, and a larger validation set flatters less.
    barren8: [{ label: 'rounds of 8, validating on half', settings: { validation: 100 } }],
    noisyLatency32: [
      {
        label: 'async, pipelined gate',
        settings: { ...SCREENED, ...ASYNC, async_ratio: 8, pipelined_gate: true },
      },
      { label: 'rounds of 16, screened', settings: { ...SCREENED, n_workers: 16 } },
    ],
    cleanLatency32: [
      {
        label: 'rounds of 128',
        settings: { ...UNVERIFIED, validation: 64, n_workers: 128, target_reward: 1 },
      },
      {
        label: 'async, batches of 64',
        settings: {
          ...UNVERIFIED,
          ...ASYNC,
          validation: 64,
          async_ratio: 64,
          aggregator: { batch_trigger: 64, max_wait_rounds: 1000 },
          target_reward: 1,
        },
      },
    ],
  },
  gepa: {
    diffuse8: [DEFAULTS],
    noisy8: GEPA_NOISY,
    rewrite8: [{ label: 'greedy', settings: { ...GREEDY, validation: 75 } }],
    hostile8: [{ label: 'greedy, 8 proposals at once', settings: { ...GREEDY, proposals: 8 } }],
    barren8: [{ label: 'validating on half', settings: { validation: 100 } }],
    noisyLatency32: [{ label: 'greedy, 32 proposals at once', settings: { ...GREEDY, proposals: 32 } }],
    cleanLatency32: [
      {
        label: 'greedy, best of 4 proposals',
        settings: { ...GREEDY, validation: 96, proposals: 4, keep: 1, target: 1 },
      },
    ],
  },
};

/** The Python of an environment that holds the pinned peers, made on first use and when the pins change. */
export function peersPython(name = 'bench-peers', requirements = 'requirements.txt') {
  const venv = join(cacheFolder(), name);
  const python = join(venv, 'bin', 'python');
  const [wanted, installed] = [RUNNERS, venv].map((folder) => join(folder, requirements));
  const pins = readFileSync(wanted, 'utf8');
  if (existsSync(python) && existsSync(installed) && readFileSync(installed, 'utf8') === pins) return python;
  const toStderr = { stdio: ['ignore', 2, 2] };
  execFileSync('python3', ['-m', 'venv', '--clear', venv], toStderr);
  execFileSync(python, ['-m', 'pip', 'install', '-q', '--disable-pip-version-check', '-r', wanted], toStderr);
  // Written last, so that an interrupted install is done again.
  writeFileSync(installed, pins);
  return python;
}

/** Runs `agentdescent` or `gepa` on a served world. `reported` is the peer's own score for `text`. */
export async function runPeer(peer, world, url, { slots, calls, seed, settings = {} }) {
  const python = peersPython();
  const job = { url, rows: tasksOf(world), rewrites: Boolean(world.rewrites), slots, calls, seed, settings };
  const began = Date.now();
  const child = spawn(python, ['-B', join(RUNNERS, `run_${peer}.py`)]);
  // A runner that dies before reading its job is reported by its exit code.
  child.stdin.on('error', () => {}).end(JSON.stringify(job));
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (code !== 0) throw new Error(`${peer} exited ${code}:\n${stderr.slice(-4000)}`);
  return { ...JSON.parse(stdout), began, ended: Date.now() };
}
