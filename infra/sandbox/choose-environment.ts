import type { SandboxConfig } from '../../core/config/sandbox';
import { AccessError, InputError, messageOf } from '../../core/errors';
import type { HostInstallations } from '../../core/run/spec';
import { runCommand } from '../hooks/command-hook';
import { NODE } from '../host/installations';
import { findOnPath } from '../host/processes';
import { setting } from '../host/settings';
import type { FileTree } from './file-tree';
import type { Sandbox, SandboxEnvironment } from './sandbox';

type Backend = SandboxEnvironment['backend'];

const DEFAULT_IMAGES = { python: 'python:3.12-slim', node: 'node:22-slim' };
const BACKENDS: Backend[] = ['docker', 'bubblewrap', 'process'];
const CANNOT_HONOUR: Record<Backend, (keyof SandboxConfig)[]> = {
  docker: [],
  bubblewrap: ['image', 'cpus', 'install'],
  process: ['image', 'cpus', 'install', 'memory', 'disk', 'processes'],
};

/** `auto` never means `process`, which is no boundary. */
function allowedBackends(mustInstall = false): Backend[] {
  const setting = process.env.RATCHET_SANDBOX ?? '';
  if (['', 'auto'].includes(setting))
    return mustInstall || process.env.RATCHET_SANDBOX_IMAGE
      ? ['docker', 'bubblewrap']
      : ['bubblewrap', 'docker'];
  const named = BACKENDS.filter((backend) => backend === setting);
  if (named.length > 0) return named;
  throw new InputError(`RATCHET_SANDBOX is "${setting}", but must be auto, ${BACKENDS.join(', ')}`);
}

export function assertAllowed({ backend }: SandboxEnvironment): void {
  if (!allowedBackends().includes(backend))
    throw new AccessError(`the run began in a ${backend} sandbox, and needs RATCHET_SANDBOX=${backend}`);
}

export interface Needs {
  host?: HostInstallations;
  /** The files that list what a container must install, and whether it may fetch that. */
  dependencies?: FileTree;
  mayFetch?: boolean;
  /** It is a cluster's worker that chooses. */
  isRemote?: boolean;
}

/** The environment as jobs run in it. The engine builds its image if it doesn't have it. */
export async function withDependencies(
  environment: SandboxEnvironment,
  dependencies: FileTree | undefined,
  mayFetch: boolean,
): Promise<SandboxEnvironment> {
  if (environment.backend !== 'docker' || !environment.installs || !dependencies) return environment;
  const { connectEngine, inspectImage } = await import('./docker-engine.js');
  const { buildOn } = await import('./docker-build.js');
  await inspectImage(connectEngine(), environment.image);
  return {
    backend: 'docker',
    image: await buildOn(connectEngine(), environment.image, dependencies, mayFetch),
  };
}

/** The first back end that works here and honours the config, with its image pinned. It must have each of `programs`. */
export async function chooseEnvironment(
  sandbox: Sandbox,
  config: SandboxConfig,
  programs: string[],
  { host, dependencies, mayFetch = false, isRemote = false }: Needs = {},
): Promise<SandboxEnvironment> {
  const problems: string[] = [];
  const installs = dependencies !== undefined && dependencies.size > 0;
  // A worker has none of the user's installations, and only a container can install what the project lists.
  for (const backend of allowedBackends(installs && isRemote)) {
    try {
      const refused =
        backend === 'process' && config.network === false
          ? 'network'
          : CANNOT_HONOUR[backend].find((key) => config[key] !== undefined && config[key] !== false);
      if (refused) throw new InputError(`it can't honour sandbox.${refused}`);
      if (backend === 'bubblewrap' && !findOnPath('bwrap')) throw new InputError('bwrap is not installed');
      const environment: SandboxEnvironment =
        backend === 'docker'
          ? { backend, image: await pinImage(config, programs), ...(installs && { installs }) }
          : { backend, ...(host && { host }) };
      await probe(sandbox, await withDependencies(environment, dependencies, mayFetch), config, programs);
      return environment;
    } catch (error) {
      problems.push(`${backend}: ${messageOf(error)}`);
    }
  }
  const advice =
    allowedBackends().length > 1 ? ['RATCHET_SANDBOX=process runs commands with no isolation at all.'] : [];
  throw new InputError(['no sandbox can run this config.', ...problems, ...advice].join('\n  '));
}

/** By its registry's digest where it has one, so that other workers can pull the same image. */
async function pinImage({ image }: SandboxConfig, programs: string[]): Promise<string> {
  const { connectEngine, inspectImage } = await import('./docker-engine.js');
  const language = programs.length > 0 && programs.every((program) => NODE.test(program)) ? 'node' : 'python';
  const name = image ?? setting('RATCHET_SANDBOX_IMAGE') ?? DEFAULT_IMAGES[language];
  const { Id, RepoDigests } = await inspectImage(connectEngine(), name);
  return RepoDigests[0] ?? Id;
}

/** A missing program would otherwise look like an agent that fails every task. */
async function probe(
  sandbox: Sandbox,
  environment: SandboxEnvironment,
  config: SandboxConfig,
  programs: string[],
): Promise<void> {
  const script = 'for each; do command -v "$each" >/dev/null || echo "$each"; done';
  const command = { argv: ['/bin/sh', '-c', script, 'sh', ...programs], timeoutSeconds: 60 };
  const { stdout, stderr, files, exceeded } = await runCommand(sandbox, environment, config, command);
  if (files === undefined) throw new InputError(`an empty job failed: ${exceeded ?? stderr}`);
  if (stdout === '') return;
  const remedy = {
    docker: 'Set sandbox.image to one that has it.',
    bubblewrap: 'RATCHET_SANDBOX_PATHS shows it further installations.',
    process: '',
  };
  throw new InputError(
    `it has no program "${stdout.trim().split('\n')[0] ?? ''}". ${remedy[environment.backend]}`,
  );
}
