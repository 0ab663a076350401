import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { sum } from 'es-toolkit/math';
import { attempt } from 'es-toolkit/util';
import type { SandboxLimits } from '../../core/config/sandbox';
import type { HostInstallations } from '../../core/run/spec';
import { jobScript } from './job-script';
import { spawnCell, withRelay } from './local-cell';
import { hostOf, type Cell, type Job, type Limit } from './sandbox';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const SYSTEM_SETTINGS = ['alternatives', 'ld.so.cache', 'ssl/certs', 'ssl/openssl.cnf', 'localtime'];
const NETWORK_SETTINGS = ['resolv.conf', 'hosts', 'nsswitch.conf'];
/** The kernel doesn't limit root's processes, and root owns the files that are shown. */
const NOBODY = { uid: 65534, gid: 65534 };
const WATCH_EVERY_MS = 100;
const RESIDENT = /^Rss(?:Anon|Shmem):\s+(\d+)/gm;

/** Further installations that the operator shows to sandboxes, such as a virtual environment. */
function extraFolders(): string[] {
  return (process.env.RATCHET_SANDBOX_PATHS ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder));
}

/**
 * Root's jobs run as nobody, who may not enter root's home or a private project. So root first puts each installation
 * where nobody can reach it, in a mount namespace of the job's own.
 */
function handingOver(mounts: readonly string[]): { argv: string[]; sources: string[] } {
  const sources = mounts.map((_, index) => `/tmp/${index}`);
  const binds = mounts.flatMap((folder, index) => ['--ro-bind', folder, sources[index] ?? '']);
  const extra = extraFolders().flatMap((folder) => ['--ro-bind', folder, folder]);
  const become = ['setpriv', `--reuid=${NOBODY.uid}`, `--regid=${NOBODY.gid}`, '--clear-groups'];
  return {
    argv: ['bwrap', '--dev-bind', '/', '/', '--tmpfs', '/tmp', ...extra, ...binds, ...become],
    sources,
  };
}

function optionsFor(
  { disk, network }: SandboxLimits,
  host: HostInstallations,
  sources: readonly string[],
): string[] {
  const system = SYSTEM_FOLDERS.flatMap((folder) =>
    lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()
      ? ['--symlink', readlinkSync(folder), folder]
      : ['--ro-bind-try', folder, folder],
  );
  const settings = [...SYSTEM_SETTINGS, ...(network ? NETWORK_SETTINGS : [])].map((name) => `/etc/${name}`);
  const path = [
    ...extraFolders().map((folder) => join(folder, 'bin')),
    ...host.path,
    '/usr/local/bin',
    '/usr/bin',
    '/bin',
  ];
  return [
    ...['--unshare-all', ...(network ? ['--share-net'] : []), '--hostname', 'sandbox'],
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...system,
    ...settings.flatMap((file) => ['--ro-bind-try', file, file]),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...['/sandbox', '/tmp', '/dev/shm'].flatMap((folder) => ['--size', String(disk), '--tmpfs', folder]),
    ...extraFolders().flatMap((folder) => ['--ro-bind', folder, folder]),
    ...host.mounts.flatMap((folder, index) => ['--ro-bind', sources[index] ?? folder, folder]),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', '/sandbox'],
    ...['--setenv', 'PATH', path.join(':'), '--setenv', 'LANG', 'C.UTF-8'],
  ];
}

/** New namespaces for each job, with the machine's programs read-only and nothing else of it. */
export async function openBubblewrapCell({ limits, doorway, environment }: Job): Promise<Cell> {
  // This holds a fork bomb until the watch sees it. It is looser than the limit, since it counts threads too.
  const backstop = ['prlimit', `--nproc=${2 * limits.processes}`, '--core=0', '--'];
  const script = withRelay(jobScript('bubblewrap'), doorway !== undefined);
  const host = hostOf(environment) ?? { mounts: [], path: [] };
  const isRoot = process.getuid?.() === 0;
  const outer = isRoot && host.mounts.length > 0 ? handingOver(host.mounts) : undefined;
  const argv = [
    'bwrap',
    ...optionsFor(limits, host, outer?.sources ?? []),
    ...backstop,
    '/bin/sh',
    '-c',
    script,
  ];
  const cell = await spawnCell([...(outer?.argv ?? []), ...argv], {
    ...(isRoot && !outer && NOBODY),
    cwd: '/',
    env: { PATH: process.env.PATH },
  });
  let timer: NodeJS.Timeout | undefined;
  const breach = new Promise<Limit>((found) => {
    timer = setInterval(() => {
      const limit = brokenLimit(cell.pid, limits);
      if (limit) found(limit);
    }, WATCH_EVERY_MS);
  });
  return {
    ...cell,
    breach,
    destroy() {
      clearInterval(timer);
      return cell.destroy();
    },
  };
}

/** A process may end at any moment, and then has nothing to report. */
function orNothing<T>(read: () => T[]): T[] {
  return attempt(read)[1] ?? [];
}

/** There is no cgroup to ask without privileges, so the job's processes are added up. */
function brokenLimit(root: number, { memory, processes }: SandboxLimits): Limit | undefined {
  const family = new Set([String(root)]);
  for (const pid of family) {
    const threads = orNothing(() => readdirSync(`/proc/${pid}/task`));
    const children = threads.flatMap((thread) =>
      orNothing(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' ')),
    );
    for (const child of children) if (child !== '') family.add(child);
    if (family.size > processes) return 'processes';
  }
  const kilobytes = [...family]
    .flatMap((pid) => orNothing(() => [...readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(RESIDENT)]))
    .map(([, size]) => Number(size));
  return sum(kilobytes) * 1024 > memory ? 'memory' : undefined;
}
