import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { signalQuietly } from '../host/processes';
import { MOST_REPLY_BYTES } from '../hooks/outcome';
import { writeTree } from './file-tree';
import type { Job, JobResult, Sandbox } from './sandbox';

/** Descriptor 3 is a pipe from the worker. When the worker dies it closes, and the whole group is killed. */
const WITH_LIFELINE = '(read _ <&3; kill -9 0) >/dev/null 2>&1 </dev/null & exec "$@" 3<&-';
const STDERR_CHARS = 16_000;

/** Runs a command in a scratch folder with a clean environment. This is no boundary. */
export class ProcessSandbox implements Sandbox {
  async run(job: Job): Promise<JobResult> {
    const root = await mkdtemp(join(tmpdir(), 'ratchet-job-'));
    try {
      await writeTree(join(root, 'work'), job.workspace);
      await writeTree(join(root, 'support'), job.support);
      await writeTree(join(root, 'home'), new Map());
      return await runIn(root, job);
    } finally {
      await rm(root, { recursive: true, force: true });
    }
  }
}

async function runIn(root: string, job: Job): Promise<JobResult> {
  const child = spawn('/bin/sh', ['-c', WITH_LIFELINE, 'sh', ...job.argv], {
    cwd: join(root, 'work'),
    env: { PATH: process.env.PATH, HOME: join(root, 'home'), LANG: 'C.UTF-8' },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const kill = (): void => (child.pid === undefined ? undefined : signalQuietly(-child.pid, 'SIGKILL'));
  const stdout: Buffer[] = [];
  let [size, stderr] = [0, ''];
  child.stdout.on('data', (chunk: Buffer) =>
    (size += chunk.length) > MOST_REPLY_BYTES ? kill() : stdout.push(chunk),
  );
  child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-STDERR_CHARS)));
  child.stdin.on('error', () => undefined).end(job.stdin);
  child.on('exit', kill);

  const ended = await withDeadline(job.timeoutMs, job.signal, () => once(child, 'close')).finally(kill);
  return {
    exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'],
    stdout: Buffer.concat(stdout).toString(),
    stderr,
    exceeded: ended === TIMED_OUT ? 'time' : size > MOST_REPLY_BYTES ? 'output' : undefined,
  };
}
