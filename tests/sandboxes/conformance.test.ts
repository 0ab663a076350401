import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../core/collections';
import { limitsIn } from '../../core/config/sandbox';
import { fileOf, FOLDER, LINK } from '../../infra/sandbox/file-tree';
import { SandboxPool } from '../../infra/sandbox/sandbox-pool';
import { afterTest, scratchFolder } from '../support/cleanup';
import { httpServer } from '../support/http-server';
import { writeFiles } from '../support/project';
import { containersOf, describeWith, isRunning } from '../support/sandboxes';
import { until } from '../support/waiting';

const MEGABYTE = 1024 * 1024;
const LIMITS = limitsIn({ memory: 192 * MEGABYTE, disk: 32 * MEGABYTE, processes: 48 });

/** A time to sleep for, by which a test finds its own process. */
const uniqueSeconds = () => String(100_000 + randomBytes(3).readUIntBE(0, 3));

function shellIn(backend, image = 'ratchet-test/python') {
  const pool = new SandboxPool();
  afterTest(() => pool.close());
  const base = {
    environment: { backend, image },
    limits: LIMITS,
    stdin: '',
    env: {},
    workspace: new Map(),
    support: new Map(),
    timeoutMs: 100_000,
  };
  const sh = (script, more = {}) =>
    pool.run({ ...base, signal: new AbortController().signal, argv: ['sh', '-c', script], ...more });
  return Object.assign(sh, { pool });
}

/** Answers a connection with what it sent, once that ends in a full stop. */
const echoDoorway = {
  variables: (port) => ({ PORT: String(port) }),
  accept(connection) {
    let heard = '';
    connection.on('data', (chunk) => (heard += chunk).endsWith('.') && connection.end(heard));
  },
};

for (const backend of ['process', 'bubblewrap', 'docker']) {
  describeWith(backend)(`any sandbox: ${backend}`, () => {
    test('passes input, both outputs and the exit status, and arguments and variables stay text', async () => {
      const [tricky, stdin] = [`'"$(echo x)\n\\ é`, 'é'.repeat(MEGABYTE)];
      const argv = ['sh', '-c', 'cat /dev/stdin >/dev/stdout; printf %s "$0$V" >/dev/stderr; exit 3', tricky];
      const { stdout, ...result } = await shellIn(backend)('', { argv, stdin, env: { V: tricky } });
      expect(result).toMatchObject({ exitCode: 3, stderr: tricky + tricky, exceeded: undefined });
      expect(stdout === stdin).toBe(true);
    });

    test('brings a workspace back whole: bytes, modes, long names, empty folders and inner links', async () => {
      const [binary, long] = [fileOf(randomBytes(3 * MEGABYTE), 0o600), `${'déep folder/'.repeat(14)}-a`];
      const workspace = new Map([
        [long, binary],
        ['run', fileOf('#!/bin/sh\ncat ../support/s', 0o755)],
        ['old', fileOf('')],
      ]);
      const sh = shellIn(backend);
      const { stdout, files } = await sh(
        './run && rm old && mkdir -m 755 empty && ln -s run soft && ln run hard && touch ~/x',
        { workspace, support: new Map([['s', fileOf('support')]]) },
      );
      expect([
        stdout,
        files.has('old'),
        files.get(long).mode,
        files.get(long).content.equals(binary.content),
      ]).toEqual(['support', false, binary.mode, true]);
      expect([files.get('empty').mode, files.get('soft').mode & LINK, files.get('hard')]).toEqual([
        FOLDER | 0o755,
        LINK,
        workspace.get('run'),
      ]);
      expect((await sh('./soft; test -d empty', { workspace: files })).exitCode).toBe(0);
    });

    test('lets no link out of the workspace', async () => {
      const script =
        'mkdir d; ln -s /etc/passwd a; ln -s ../support b; ln -s .. d/up; ln -s d/up/.. c; ln -s later e; mkfifo f';
      const { files } = await shellIn(backend)(script);
      // What is left of c no longer passes through a link.
      expect(Object.fromEntries([...files].map(([path, { content }]) => [path, String(content)]))).toEqual({
        c: 'd',
        d: '',
      });
    });

    test("keeps the worker's environment outside", async () => {
      process.env.TEST_SECRET = 'the-secret';
      afterTest(() => delete process.env.TEST_SECRET);
      expect((await shellIn(backend)('env')).stdout).toMatch(/^(?![\s\S]*the-secret)[\s\S]*HOME=/);
    });

    test.each([
      ['its deadline', 'wait', { timeoutMs: 1500 }, 'time'],
      ['its own end', 'true', {}, undefined],
      ['a flood of output', 'yes', {}, 'output'],
      ['a flood of errors', 'yes >&2', {}, 'output'],
    ])('ends every process of a job at %s', async (_, script, more, exceeded) => {
      const seconds = uniqueSeconds();
      const result = await shellIn(backend)(`sleep ${seconds} & ${script}`, more);
      expect(result.exceeded).toBe(exceeded);
      await until(() => !isRunning(seconds));
    });

    test('ends a job that is cancelled', async () => {
      const [seconds, cancel] = [uniqueSeconds(), new AbortController()];
      const job = shellIn(backend)(`sleep ${seconds}`, { signal: cancel.signal });
      await until(() => isRunning(seconds));
      cancel.abort(new Error('cancelled'));
      await expect(job).rejects.toThrow('cancelled');
      await until(() => !isRunning(seconds));
    });

    test('reaches the worker through its doorway', async () => {
      const client = `import os, socket
s = socket.create_connection(("127.0.0.1", int(os.environ["PORT"])))
s.sendall(b"x" * 999999 + b".")
print(len(s.makefile().read()))`;
      expect((await shellIn(backend)('python3 -', { stdin: client, doorway: echoDoorway })).stdout).toBe(
        '1000000\n',
      );
    });
  });
}

for (const backend of ['bubblewrap', 'docker']) {
  describeWith(backend)(`an isolating sandbox: ${backend}`, () => {
    test('runs as a user with no privileges, on a read-only root', async () => {
      const { stdout } = await shellIn(backend)(
        'id -u; grep -E "CapEff|CapBnd|NoNewPrivs" /proc/self/status; grep " / " /proc/mounts; touch /x /usr/x 2>&1',
      );
      expect(stdout).toMatch(
        /^[1-9]\d*\nCapEff:\t0+\nCapBnd:\t0+\nNoNewPrivs:\t1\n\S+ \/ \S+ ro,.*\n(.*Read-only.*\n){2}$/,
      );
    });

    test("finds no host file, no key and no server on the host's loopback", async () => {
      const [folder, server] = [scratchFolder(), new URL(await httpServer(() => ({ json: {} })))];
      writeFiles(folder, { 'secret.txt': 'the-secret' });
      execFileSync('chmod', ['-R', 'a+rX', folder]);
      process.env.TEST_SECRET = 'the-secret';
      afterTest(() => delete process.env.TEST_SECRET);
      const connect = `python3 -c 'import socket; socket.create_connection(("127.0.0.1", ${server.port}))'`;
      const { stdout, stderr } = await shellIn(backend)(
        `cat ${join(folder, 'secret.txt')} /proc/*/environ; ${connect}`,
      );
      expect(stdout).not.toContain('the-secret');
      expect(stderr).toMatch(/secret\.txt.*No such file[\s\S]*Connection refused/);
    });

    test.each([
      ['memory', `python3 -c 'import time; a = b"x" * (400 << 20); time.sleep(50)'; true`],
      ['disk', 'cat /dev/zero >big; true'],
      ['disk', 'cat /dev/zero >/tmp/big; true'],
      [
        'processes',
        `python3 -c 'import os, time\nwhile True:\n  try: os.fork()\n  except OSError: time.sleep(1); break'`,
      ],
    ])('names the broken limit on %s, and runs the next job', async (exceeded, script) => {
      const sh = shellIn(backend);
      expect(await sh(script)).toMatchObject({ exceeded });
      expect(await sh('echo fine')).toMatchObject({ stdout: 'fine\n', exitCode: 0, exceeded: undefined });
    });

    test('shows a job nothing of the one before', async () => {
      const sh = shellIn(backend);
      await sh(
        'for d in . .. ~ /tmp /dev/shm; do touch $d/left $d/.left; done; setsid sleep 999 >/dev/null 2>&1 &',
      );
      await sh('mkdir -p /tmp/left/in; chmod 0 /tmp/left');
      expect(
        (await sh('find /sandbox /tmp /dev/shm -name "*left"; grep -l "9[9]9" /proc/[0-9]*/cmdline')).stdout,
      ).toBe('');
    });

    test('takes a job that kills its supervisor as a failed job', async () => {
      const { files, exitCode } = await shellIn(backend)('kill -9 $PPID');
      expect([files, exitCode]).toEqual([undefined, 137]);
    });
  });
}

describeWith('bubblewrap')('bubblewrap', () => {
  test('reaches the network when asked to', async () => {
    const url = await httpServer(() => ({ body: 'hello' }));
    const script = `python3 -c 'import urllib.request as r; print(r.urlopen("${url}").read())'`;
    expect((await shellIn('bubblewrap')(script, { limits: { ...LIMITS, network: true } })).stdout).toContain(
      'hello',
    );
  });
});

describeWith('docker')('docker', () => {
  test('keeps one warm container with its limits, replaces it if it dies, and leaves none', async () => {
    const sh = shellIn('docker', 'ratchet-test/shell');
    await sh('true');
    const [warm] = containersOf(process.pid);
    await sh('true');
    expect(containersOf(process.pid)).toEqual([warm]);
    expect(JSON.parse(execFileSync('docker', ['inspect', warm]))).toMatchObject([
      { Mounts: [], HostConfig: { CpuQuota: 200_000, NetworkMode: 'none' } },
    ]);

    const seconds = uniqueSeconds();
    const job = sh(`sleep ${seconds}`);
    await until(() => isRunning(seconds));
    execFileSync('docker', ['rm', '--force', warm]);
    await expect(job).rejects.toMatchObject({ name: 'OutageError' });
    expect((await sh('echo fine')).stdout).toBe('fine\n');
    await sh.pool.close();
    expect(containersOf(process.pid)).toEqual([]);
  });

  test('has a doorway in an image with only Node', async () => {
    const client =
      'require("net").connect(process.env.PORT, "127.0.0.1").on("data", (data) => console.log(String(data))).write("hello.")';
    expect(
      (await shellIn('docker', 'ratchet-test/node')('node', { stdin: client, doorway: echoDoorway })).stdout,
    ).toBe('hello.\n');
  });

  test('reaps a container whose owner died before starting it', async () => {
    await shellIn('docker', 'ratchet-test/shell')('true');
    const [{ Config }] = JSON.parse(execFileSync('docker', ['inspect', ...containersOf(process.pid)]));
    const labels = {
      ...Config.Labels,
      'ratchet.owner': JSON.stringify({ pid: process.pid, started: 'before' }),
    };
    const orphan = String(
      execFileSync('docker', [
        'create',
        ...Object.entries(labels).flatMap((label) => ['--label', label.join('=')]),
        'ratchet-test/shell',
        'true',
      ]),
    );
    await shellIn('docker', 'ratchet-test/shell')('true');
    expect(containersOf(process.pid)).not.toContain(orphan.slice(0, 12));
  });
});

test('pools share one ceiling', async () => {
  Object.assign(process.env, { RATCHET_SANDBOX_SLOTS: '2', RATCHET_CACHE: scratchFolder() });
  afterTest(() => ['RATCHET_SANDBOX_SLOTS', 'RATCHET_CACHE'].forEach((name) => delete process.env[name]));
  const log = join(scratchFolder(), 'log');
  await Promise.all(range(6).map(() => shellIn('process')(`echo 1 >>${log}; sleep 0.3; echo -1 >>${log}`)));
  let running = 0;
  const counts = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((step) => (running += Number(step)));
  expect([counts.length, Math.max(...counts) <= 2]).toEqual([12, true]);
});
