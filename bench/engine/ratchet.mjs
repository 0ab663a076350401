import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { withOverlay } from '../../dist/client/bench/arms.js';
import { tasksOf } from '../worlds/worlds.mjs';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
// Not after each run: on some file systems, files are slow to create for minutes after many were deleted.
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder() {
  return mkdtempSync(join(scratch, 'run-'));
}

/** `ratchet run`, or other `words`, in a new folder that holds `files`: texts, or JSON values. */
export async function runCommand(files, { env, id, whileRunning, words = ['run'] } = {}) {
  const folder = scratchFolder();
  for (const [name, value] of Object.entries(files))
    writeFileSync(join(folder, name), typeof value === 'string' ? value : JSON.stringify(value));
  const began = Date.now();
  const child = spawn(process.execPath, [CLI, ...words, '--json', ...(id ? ['--id', id] : [])], {
    cwd: folder,
    env: { ...process.env, ...env },
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
    whileRunning?.(child, folder),
  ]);
  if (code !== 0) throw new Error(`ratchet run exited ${code}:\n${stderr}`);
  return { result: JSON.parse(stdout), log: stderr, folder, began, ended: Date.now() };
}

/** `ratchet run` on a served world, with default settings but for `changes`. */
export async function runRatchet(world, url, { slots, calls, seed, changes = {}, ...options }) {
  const config = withOverlay(
    {
      name: `world-${seed}-${Date.now()}`,
      data: { path: 'tasks.json' },
      artifacts: { text: { strategy: world.rewrites ? 'single-slot' : 'append-rules' } },
      agent: { http: `${url}/agent` },
      proposer: { http: `${url}/proposer` },
      scorer: world.graded ? { http: `${url}/scorer` } : undefined,
      concurrency: slots,
      budget: { calls },
      seed,
    },
    changes,
  );
  const run = await runCommand({ 'tasks.json': tasksOf(world), 'ratchet.json': config }, options);
  const { result } = run;
  return {
    text: result.artifacts.text.rendered,
    // With no change there is no sealed test, and the run reports its training score.
    reported: result.test?.after ?? result.score.value,
    confirmed: result.verdict === 'confirmed',
    testCalls: 2 * (result.test?.tasks ?? 0),
    ...run,
  };
}
