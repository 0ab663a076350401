import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { OperationError } from '../../core/errors';
import { MOST_REPLY_BYTES } from '../hooks/outcome';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { onceDone } from '../host/once';
import { PACKAGE_ROOT } from '../host/package-files';
import { fileOf, FOLDER, LINK, movedUnder, type FileTree } from './file-tree';
import { readTree } from './host-files';
import { jobFile, STARTED, variablesFile } from './job-script';
import {
  hostOf,
  MOST_WORKSPACE,
  type Cell,
  type Job,
  type JobResult,
  type Limit,
  type Shell,
} from './sandbox';
import { packTar, unpackTar } from './tarball';

const STDERR_CHARS = 16_000;
const PYTHON_PACKAGE = 'python/ratchet_hooks';
const KILLED = 137;
const SEEN_INSIDE: Limit[] = ['memory', 'disk', 'processes'];

/** Hands a job to a cell and reads what comes back. The caller ends the cell, and with it whatever still runs. */
export async function runJob(cell: Cell, job: Job): Promise<JobResult> {
  const output = new Output(cell.shell);
  const ended = await withDeadline(job.timeoutMs, job.signal, async () => {
    const port = await cell.relay.port;
    cell.relay.onConnection = (connection) =>
      job.doorway ? job.doorway.accept(connection) : connection.destroy();
    const env = { ...(port === undefined ? {} : job.doorway?.variables(port)), ...job.env };
    cell.shell.stdin.on('error', () => undefined).end(await packTar(await filesFor(job, env, output.mark)));
    return Promise.race([output.ended, ...(cell.breach ? [cell.breach] : [])]);
  });

  const { started, stdout, stderr, trailer } = output.read();
  const exceeded = ended === TIMED_OUT ? 'time' : (ended ?? trailer?.limit);
  const result = { exitCode: trailer?.status ?? KILLED, stdout, stderr, exceeded };
  if (exceeded !== undefined) {
    // An engine that hangs looks just like a job that does.
    if (exceeded === 'time') await cell.assertAlive?.();
    return result;
  }
  // An archive that is cut short or garbled is handled below, like none at all.
  const files = trailer?.archive.length
    ? await unpackTar(trailer.archive, MOST_WORKSPACE.files).catch(() => null)
    : null;
  if (files !== null) return files ? { ...result, files } : { ...result, exceeded: 'workspace' };

  await cell.assertAlive?.();
  if (started) return result;
  throw new OperationError(`the sandbox could not be set up: ${(stderr || stdout).trim().slice(-600)}`);
}

async function filesFor(job: Job, env: Record<string, string>, mark: string): Promise<FileTree> {
  const folder = { mode: FOLDER | 0o755, content: Buffer.alloc(0) };
  const { nodeModules, userSite } = hostOf(job.environment) ?? {};
  const imports = userSite && { PYTHONPATH: [env.PYTHONPATH, userSite].filter(Boolean).join(':') };
  return new Map([
    ...(nodeModules ? [['node_modules', { mode: LINK, content: Buffer.from(nodeModules) }] as const] : []),
    ...['work', 'support', 'home'].map((name) => [name, folder] as const),
    ['job', fileOf(jobFile(job.argv, mark, job.limits.processes))],
    ['variables', fileOf(variablesFile({ ...env, ...imports }))],
    ['stdin', fileOf(job.stdin)],
    ...(await pythonPackage()),
    ...movedUnder('support', job.support),
    ...movedUnder('work', job.workspace),
  ]);
}

/** The Python side of the hook protocol, which every sandbox can import without installing it. */
const pythonPackage = onceDone(async () => {
  const folder = join(PACKAGE_ROOT, PYTHON_PACKAGE);
  return movedUnder(PYTHON_PACKAGE, await readTree(folder, { megabytes: 1, files: 20 }));
});

/** Collects a shell's output, and stops at the limits. */
class Output {
  readonly mark = randomUUID();
  readonly ended: Promise<Limit | undefined>;
  private readonly chunks: Buffer[] = [];
  private stderr = '';

  constructor({ stdout, stderr }: Shell) {
    let printed = 0;
    let archived = 0;
    let marked = false;
    let tail = Buffer.alloc(0);
    this.ended = new Promise((resolve) => {
      stdout.on('data', (chunk: Buffer) => {
        const seen = marked ? tail : Buffer.concat([tail, chunk]);
        marked ||= seen.includes(this.mark);
        tail = seen.subarray(-this.mark.length);
        if (marked) archived += chunk.length;
        else printed += chunk.length;
        if (printed > MOST_REPLY_BYTES) resolve('output');
        else if (archived > MOST_WORKSPACE.megabytes * 1024 * 1024) resolve('workspace');
        else this.chunks.push(chunk);
      });
      let logged = 0;
      stderr.setEncoding('utf8').on('data', (text: string) => {
        this.stderr = (this.stderr + text).slice(-STDERR_CHARS);
        if ((logged += text.length) > MOST_REPLY_BYTES) resolve('output');
      });
      void Promise.allSettled([finished(stdout), finished(stderr)]).then(() => resolve(undefined));
    });
  }

  read() {
    const all = Buffer.concat(this.chunks);
    const started = all.subarray(0, STARTED.length).toString() === STARTED;
    const at = all.indexOf(this.mark);
    const end = at === -1 ? -1 : all.indexOf('\n', at);
    const stdout = all.subarray(started ? STARTED.length : 0, at === -1 ? undefined : at).toString();
    if (end === -1) return { started, stdout, stderr: this.stderr, trailer: undefined };
    const [, status, limit] = all.subarray(at, end).toString().split(' ');
    const trailer = {
      status: Number(status),
      limit: SEEN_INSIDE.find((each) => each === limit),
      archive: all.subarray(end + 1),
    };
    return { started, stdout, stderr: this.stderr, trailer };
  }
}
