import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isAlive, signalQuietly } from '../../infra/host/processes';
import { afterTest, scratchFolder } from './cleanup';
import { until } from './waiting';

export const ROOT = join(__dirname, '..', '..');

const SYSTEM_PYTHON = '/usr/bin';

/** Nothing else of the machine's environment reaches a test's commands: no key, proxy or cluster. */
const INHERITED = [
  'PATH',
  'HOME',
  'RATCHET_TEMPORAL_CLI',
  'RATCHET_KEYS',
  'DOCKER_HOST',
  'GOGC',
  'GOMAXPROCS',
];

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const isPlain = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isPlain ? content : JSON.stringify(content, null, 2));
  }
}

/** The files of one of the package's examples. */
export function exampleFiles(name) {
  const folder = join(ROOT, 'examples', name);
  const own = filesUnder(folder)
    .map((path) => relative(folder, path))
    .filter((path) => !/(^|\/)[._]/.test(path));
  return Object.fromEntries(own.map((path) => [path, readFileSync(join(folder, path))]));
}

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
}

/** A user's folder, in which the built `ratchet` command is run. */
export class Project {
  folder = scratchFolder();
  home = join(this.folder, '.ratchet');

  constructor(files = {}, env = {}) {
    this.env = { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...env };
    // A sandbox is shown the first Python on PATH, and it is the system's that has pytest.
    this.env.PATH = env.PATH ?? `${SYSTEM_PYTHON}:${process.env.PATH}`;
    this.write(files);
    afterTest(() => this.killServer());
  }

  write(files) {
    writeFiles(this.folder, files);
  }

  read(name) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  start(command, env = {}) {
    const args = Array.isArray(command) ? command : command.split(' ');
    return this.node([join(ROOT, 'dist/cli/main.js'), ...args], env);
  }

  node(args, env = {}) {
    // These processes live for seconds, and the optimising compiler costs them more than it saves.
    return this.spawn(process.execPath, ['--no-opt', ...args], env);
  }

  spawn(program, args, env = {}) {
    const child = spawn(program, args, {
      cwd: this.folder,
      env: { ...this.env, ...env },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    const kill = (signal = 'SIGKILL') => (child.kill(signal), ended);
    afterTest(kill);
    return { pid: child.pid, output, ended, kill };
  }

  ratchet(command, env) {
    return this.start(command, env).ended;
  }

  /** What a command prints with `--json`. It must exit with `code`. */
  async json(command, { code = 0, env } = {}) {
    const ended = await this.ratchet(`${command} --json`, env);
    if (ended.code !== code)
      throw new Error(`"${command}" exited ${ended.code}:\n${ended.stderr}\n${ended.stdout}`);
    return JSON.parse(ended.stdout);
  }

  /** The home's Temporal server, if it is running. */
  server() {
    const file = join(this.home, 'temporal/server.json');
    const server = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
    return server && isAlive(server) ? server : undefined;
  }

  async killServer() {
    const server = this.server();
    if (server) signalQuietly(server.pid, 'SIGKILL');
    await until(() => this.server() === undefined);
  }
}
