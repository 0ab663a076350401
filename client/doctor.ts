import { execFileSync } from 'node:child_process';
import { messageOf } from '../core/errors';
import { findOnPath } from '../infra/host/processes';
import { readSecret } from '../infra/host/secrets';
import { PROVIDERS } from '../infra/models/providers';
import { assertCreateOnly } from '../infra/store/store';
import { installedTemporalCli } from '../infra/temporal/find-cli';
import { canIsolate } from '../infra/temporal/isolation';
import { createHome, environmentOf, type Environment } from './environment';
import { isEmbedded } from './runs/session';

export interface Check {
  name: string;
  /** A `warning` limits what can be run; a `failure` stops every run. */
  level: 'ok' | 'warning' | 'failure';
  detail: string;
}

type Finding = Omit<Check, 'name'>;

const ok = (detail: string): Finding => ({ level: 'ok', detail });
const warning = (detail: string): Finding => ({ level: 'warning', detail });

/** Looks at this machine. It calls no model, and starts and installs nothing. */
export async function checkMachine(): Promise<Check[]> {
  const probes: Record<string, () => Finding | Promise<Finding>> = {
    node: checkNode,
    store: () => checkStore(environmentOf({})),
    temporal: isEmbedded() ? checkTemporalCli : checkCluster,
    sandbox: checkSandboxes,
    keys: checkKeys,
    git: () => (findOnPath('git') ? ok('found') : warning('not found; only "export --git" needs it')),
  };
  const checks: Check[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    try {
      checks.push({ name, ...(await probe()) });
    } catch (error) {
      checks.push({ name, level: 'failure', detail: messageOf(error) });
    }
  }
  return checks;
}

function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 3)) return ok(process.version);
  return { level: 'failure', detail: `${process.version}; 20.3 or later is needed` };
}

async function checkStore(environment: Environment): Promise<Finding> {
  createHome(environment);
  await assertCreateOnly(environment.store);
  return ok(`${process.env.RATCHET_STORE ?? environment.home} is writable and honours create-only writes`);
}

function checkTemporalCli(): Finding {
  const cli = installedTemporalCli();
  if (cli === undefined) return warning('the CLI is not installed; the first run will try to fetch it');
  const detail = `${cli}: ${execFileSync(cli, ['--version'], { encoding: 'utf8', timeout: 20_000 }).trim()}`;
  return canIsolate()
    ? ok(detail)
    : warning(
        `${detail}; other users of this machine can reach its server, since "unshare --map-root-user --net" with ip and setpriv doesn't work here`,
      );
}

async function checkCluster(): Promise<Finding> {
  const { clusterTarget, connectClient } = await import('../infra/temporal/connection.js');
  const target = clusterTarget();
  await (await connectClient(target)).connection.close();
  return ok(`the cluster at ${target.address} answers`);
}

async function checkSandboxes(): Promise<Finding> {
  const { askEngine, connectEngine } = await import('../infra/sandbox/docker-engine.js');
  const engine = await askEngine(() => connectEngine().version(), 3000).catch(() => undefined);
  const found = [
    engine && `a container engine (${engine.Version})`,
    findOnPath('bwrap') && 'bubblewrap',
  ].filter(Boolean);
  return found.length > 0
    ? ok(`found ${found.join(' and ')}`)
    : warning('no container engine and no bubblewrap; commands and evolved code need one');
}

function checkKeys(): Finding {
  const set = Object.values(PROVIDERS)
    .flatMap(({ keyVariables }) => keyVariables)
    .filter((name) => readSecret(name) !== undefined);
  return set.length > 0
    ? ok(`${set.join(', ')} set`)
    : warning('no model key is set; hooks and local servers need none');
}
