import { once } from 'node:events';
import { PassThrough, type Duplex } from 'node:stream';
import type Docker from 'dockerode';
import type { SandboxLimits } from '../../core/config/sandbox';
import { OperationError, OutageError } from '../../core/errors';
import { askEngine, inspectImage, ownerLabels, removeContainer } from './docker-engine';
import { jobScript } from './job-script';
import { Relay, RELAY_SCRIPT } from './relay';
import type { Cell, Shell } from './sandbox';

/** Two users, so that a job can neither kill nor tamper with what outlives it. */
const KEEPER = '65533:65533';
const JOB_USER = '65532:65532';
const CPU_PERIOD = 100_000;
const READY = 'ready';

/** Says that it is ready only if nothing of the last job is left. */
const WIPE = `
kill -9 -1 2>/dev/null
set --
for folder in /sandbox /tmp /dev/shm /dev/mqueue; do
  for entry in $folder/* $folder/.[!.]* $folder/..?*; do
    if [ -e "$entry" ] || [ -L "$entry" ]; then set -- "$@" "$entry"; fi
  done
done
[ $# = 0 ] || rm -rf "$@" || exit
for table in /proc/sysvipc/*; do
  [ -r $table ] && { read -r _; read -r _; } <$table && exit
done
cd /sandbox && printf ${READY}`;

function containerOptions(image: string, limits: SandboxLimits): Docker.ContainerCreateOptions {
  const scratch = `rw,exec,nosuid,nodev,mode=1777,size=${limits.disk}`;
  return {
    Image: image,
    // The relay is the lifeline too: when the worker dies its stdin closes, and the container ends and is removed.
    Entrypoint: ['sh', '-c', `read -r _\n${RELAY_SCRIPT}`],
    Cmd: [],
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    User: KEEPER,
    Hostname: 'sandbox',
    WorkingDir: '/',
    Labels: ownerLabels(),
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      AutoRemove: true,
      Init: true,
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      NetworkMode: limits.network ? undefined : 'none',
      Memory: limits.memory,
      MemorySwap: limits.memory,
      CpuPeriod: CPU_PERIOD,
      CpuQuota: Math.round(limits.cpus * CPU_PERIOD),
      PidsLimit: limits.processes,
      Tmpfs: { '/sandbox': scratch, '/tmp': scratch },
      ShmSize: Math.min(limits.disk, Math.floor(limits.memory / 8)),
      Ulimits: [{ Name: 'core', Soft: 0, Hard: 0 }],
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

/** The engine sends both outputs down one connection, and its client never ends them. */
function shellOn(engine: Docker, connection: Duplex): Shell {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  engine.modem.demuxStream(connection, stdout, stderr);
  const end = (): void => [stdout, stderr].forEach((stream) => stream.end());
  connection.on('end', end).on('close', end).on('error', end);
  return { stdin: connection, stdout, stderr };
}

/** A container that runs one job after another. Files go in and out through the job's own streams, so the engine may be remote. */
export async function openDockerCell(engine: Docker, image: string, limits: SandboxLimits): Promise<Cell> {
  const { Config } = await inspectImage(engine, image);
  const container = await askEngine(() => engine.createContainer(containerOptions(image, limits)));
  const connections = new Set<Duplex>();
  const open = (connection: Duplex): Shell => {
    connections.add(connection.on('close', () => connections.delete(connection)));
    return shellOn(engine, connection);
  };
  const destroy = async (): Promise<void> => {
    for (const connection of connections) connection.destroy();
    await removeContainer(container);
  };
  const startShell = (): Promise<Shell | undefined> =>
    askEngine(async () => {
      const Cmd = ['sh', '-c', `${WIPE}\n${jobScript('docker')}`];
      const exec = await container.exec({
        Cmd,
        User: JOB_USER,
        AttachStdin: true,
        AttachStdout: true,
        AttachStderr: true,
      });
      const shell = open(await exec.start({ hijack: true, stdin: true }));
      await once(shell.stdout, 'readable');
      return String(shell.stdout.read()) === READY ? shell : undefined;
    });

  try {
    const attachment = { stream: true, hijack: true, stdin: true, stdout: true, stderr: true };
    const keeper = open((await askEngine<unknown>(() => container.attach(attachment))) as Duplex);
    keeper.stderr.resume();
    // dockerode sends the options as the request's body too, which reaches the container. It skips this first line.
    keeper.stdin.write('\n');
    await askEngine(() => container.start());
    const relay = new Relay(keeper.stdout, keeper.stdin);
    const shell = await askEngine(() => relay.port).then(() =>
      keeper.stdout.readableEnded ? undefined : startShell(),
    );
    if (shell === undefined)
      throw new OperationError(`the image ${image} can't be a sandbox: it needs sh and tar, for any user`);

    const cell: Cell = {
      shell,
      relay,
      destroy,
      async assertAlive() {
        const { State } = await askEngine(() => container.inspect());
        if (!State.Running) throw new OutageError('the container was stopped from outside');
      },
      async wipe() {
        // An image's volumes are writable, and may not be emptied.
        const next = Object.keys({ ...Config.Volumes }).length > 0 ? undefined : await startShell();
        cell.shell = next ?? cell.shell;
        return next !== undefined;
      },
    };
    return cell;
  } catch (error) {
    await destroy();
    throw error;
  }
}
