// The long-running processes, and the API's tokens.
import { setTimeout as sleep } from 'node:timers/promises';
import { environmentOf } from '../../client/environment';
import { isEmbedded, joinEmbeddedServer } from '../../client/runs/session';
import { jsonLogger, openTenants } from '../../client/tenancy/tenants';
import { createToken } from '../../client/tenancy/tokens';
import { InputError, messageOf } from '../../core/errors';
import { Callers, LOOPBACK } from '../../server/callers';
import { runClusterWorker, type ClusterWorkerOptions } from '../../workers/cluster-worker';
import type { JsonFlag } from '../flags';
import { answer } from '../output/terminal';
import { packageVersion } from '../../client/package-files';

/** The grace is under the 30 s that Kubernetes and systemd allow by default. */
const DEFAULTS = { slots: 8, graceSeconds: 25 };

function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => controller.abort());
  return controller.signal;
}

type WorkerFlags = Pick<ClusterWorkerOptions, 'role' | 'port' | 'temporalMetricsPort'> &
  Partial<typeof DEFAULTS>;

export async function worker(flags: WorkerFlags): Promise<void> {
  if (isEmbedded())
    throw new InputError(
      'a worker serves a cluster: set TEMPORAL_ADDRESS. Without one, "ratchet run" starts its own.',
    );
  if (flags.slots !== undefined && flags.role === 'control')
    throw new InputError('--slots is for rollouts, which a control worker does not take');
  await runClusterWorker({
    ...DEFAULTS,
    ...flags,
    store: environmentOf({}).store,
    logger: jsonLogger(),
    signal: stopSignal(),
  });
}

interface ServeFlags {
  host: string;
  port: number;
  rateLimit: number;
  uploadMegabytes: number;
  decisions?: string[];
}

/** A namespace or credentials that are left in the environment belong to some other server. */
function takeForCluster(address: string): void {
  for (const name of Object.keys(process.env)) if (name.startsWith('TEMPORAL_')) process.env[name] = '';
  process.env.TEMPORAL_ADDRESS = address;
}

/** With no cluster it is one itself: the home's Temporal server, and a worker in this process. */
export async function serve({ host, port, decisions = [], ...limits }: ServeFlags): Promise<void> {
  const [logger, signal, environment] = [jsonLogger(), stopSignal(), environmentOf({})];
  const callers = Callers.fromEnvironment((error) =>
    logger.error(`The tokens stay as they were: ${messageOf(error)}`),
  );
  if (!callers.needsTokens && !LOOPBACK.includes(host)) {
    throw new InputError(
      `with no tokens, the API listens on loopback alone. Set RATCHET_TOKENS or RATCHET_TOKENS_FILE to listen on ${host}.`,
    );
  }
  const { servedFamilies } = await import('../../methods/registry/server.js');
  const families = await servedFamilies(decisions, callers.needsTokens);
  const embedded = isEmbedded() ? await joinEmbeddedServer(environment) : undefined;
  try {
    if (embedded) takeForCluster(embedded.address);
    const tenants = await openTenants({ ...environment, ownsHome: embedded !== undefined });
    const { buildServer } = await import('../../server/serve.js');
    const { allRoutes } = await import('../../server/routes/index.js');
    const app = await buildServer({
      tenants,
      callers,
      routes: allRoutes,
      families,
      logger,
      version: packageVersion(),
      requestsPerMinute: limits.rateLimit,
      uploadMegabytes: limits.uploadMegabytes,
    });
    const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const working = embedded
      ? runClusterWorker({ ...DEFAULTS, role: 'all', store: environment.store, logger, signal })
      : stopped;
    const listening = async (): Promise<void> => {
      while (embedded && !signal.aborted && !(await tenants.fleet()).control) await sleep(100);
      await app.listen({ host, port }).catch((error: unknown) => {
        throw new InputError(`${host}:${port} can't be used: ${messageOf(error)}`);
      });
    };
    await Promise.all([working, listening()]);
    await app.close();
    await tenants.close();
  } finally {
    await embedded?.leave();
  }
}

type TokenFlags = JsonFlag & { tenant: string; role: string[]; name?: string };

export function tokenCreate({ tenant, role, name, json }: TokenFlags): void {
  const created = createToken({ tenant, roles: role.flatMap((each) => each.split(',')), name });
  answer(json, created, () =>
    [
      `Token, shown this once (RATCHET_TOKEN):`,
      created.token,
      `Its line for the server's RATCHET_TOKENS or RATCHET_TOKENS_FILE:`,
      JSON.stringify(created.entry),
    ].join('\n'),
  );
}
