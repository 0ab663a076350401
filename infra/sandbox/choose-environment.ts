import type { SandboxConfig } from '../../core/config/sandbox';
import { AccessError, InputError, messageOf } from '../../core/errors';
import { runCommand } from '../hooks/command-hook';
import { findOnPath } from '../host/processes';
import { setting } from '../host/settings';
import type { Sandbox, SandboxEnvironment } from './sandbox';

type Backend = SandboxEnvironment['backend'];

const DEFAULT_IMAGE = 'python:3.12-slim';
const BACKENDS: Backend[] = ['docker', 'bubblewrap', 'process'];
const CANNOT_HONOUR: Record<Backend, (keyof SandboxConfig)[]> = {
  docker: [],
  bubblewrap: ['image', 'cpus'],
  process: ['image', 'cpus', 'memory', 'disk', 'processes'],
};

/** `auto` never means `process`, which is no boundary. */
function allowedBackends(): Backend[] {
  const setting = process.env.RATCHET_SANDBOX ?? '';
  if (['', 'auto'].includes(setting))
    return process.env.RATCHET_SANDBOX_IMAGE ? ['docker', 'bubblewrap'] : ['bubblewrap', 'docker'];
  const named = BACKENDS.filter((backend) => backend === setting);
  if (named.length > 0) return named;
  throw new InputError(`RATCHET_SANDBOX is "${setting}", but must be auto, ${BACKENDS.join(', ')}`);
}

export function assertAllowed({ backend }: SandboxEnvironment): void {
  if (!allowedBackends().includes(backend))
    throw new AccessError(`the run began in a ${backend} sandbox, and needs RATCHET_SANDBOX=${backend}`);
}

/** The first back end that works here and honours the config, with its image pinned. It must have each of `programs`. */
export async function chooseEnvironment(
  sandbox: Sandbox,
  config: SandboxConfig,
  programs: string[],
): Promise<SandboxEnvironment> {
  const problems: string[] = [];
  for (const backend of allowedBackends()) {
    try {
      const refused =
        backend === 'process' && config.network === false
          ? 'network'
          : CANNOT_HONOUR[backend].find((key) => config[key] !== undefined);
      if (refused) throw new InputError(`it can't honour sandbox.${refused}`);
      if (backend === 'bubblewrap' && !findOnPath('bwrap')) throw new InputError('bwrap is not installed');
      const environment = backend === 'docker' ? { backend, image: await pinImage(config) } : { backend };
      await probe(sandbox, environment, config, programs);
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
async function pinImage({ image }: SandboxConfig): Promise<string> {
  const { connectEngine, inspectImage } = await import('./docker-engine.js');
  const name = image ?? setting('RATCHET_SANDBOX_IMAGE') ?? DEFAULT_IMAGE;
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
