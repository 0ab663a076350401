import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { MAX_CONCURRENCY } from '../../core/config/limits';
import { InputError } from '../../core/errors';
import { SHARED_ROLLOUT_QUEUE } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import { AllowList } from '../../infra/host/allow-list';
import { EmbeddedServer, isHosted } from '../../infra/temporal/embedded-server';
import type { RunningWorkers } from '../../workers/start-workers';
import { createHome, type Environment } from '../environment';

/** A connection to Temporal and, when embedded, this process's workers. */
export interface Session {
  client: Client;
  /** Absent on a cluster. */
  workers?: RunningWorkers;
}

export function isEmbedded(): boolean {
  return !process.env.TEMPORAL_ADDRESS;
}

/**
 * When embedded, a `host` does the run's work. A `caretaker` helps a run that has no host to pause or end, and
 * makes no call. A `client` takes no paid steps at all.
 */
type SessionRole = 'host' | 'caretaker' | 'client';

/** With no run, it only reaches libraries. */
export async function inSession<T>(
  environment: Environment,
  spec: RunSpec | undefined,
  role: SessionRole,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const hasHostHere =
    environment.ownsHome === true && spec !== undefined && isHosted(environment.home, spec.id);
  if (!isEmbedded() && spec && spec.rolloutQueue !== SHARED_ROLLOUT_QUEUE && !hasHostHere) {
    throw new InputError(
      `run ${spec.id} is embedded: it uses the keys of the process that works on it. Use "ratchet resume" or "ratchet view" with no cluster.`,
    );
  }
  if (isEmbedded() && spec?.rolloutQueue === SHARED_ROLLOUT_QUEUE)
    throw new InputError(
      `run ${spec.id} belongs to a cluster. Set RATCHET_URL or TEMPORAL_ADDRESS to reach it.`,
    );
  if (environment.client) return work({ client: environment.client });
  if (!isEmbedded()) {
    const { clusterTarget, connectClient } = await import('../../infra/temporal/connection.js');
    const client = await connectClient(clusterTarget());
    return work({ client }).finally(() => client.connection.close());
  }

  createHome(environment);
  const pays = role === 'host';
  const joining = EmbeddedServer.join(environment.home, pays ? spec?.id : undefined, environment.say);
  // The SDK loads while the server starts. Loading blocks the event loop, so it waits for the spawn.
  const spawned = sleep(50);
  const [server, { connectClient }, { startWorkers }] = await Promise.all([
    joining,
    spawned.then(() => import('../../infra/temporal/connection.js')),
    spawned.then(() => import('../../workers/start-workers.js')),
  ]);
  try {
    const target = { address: server.address, namespace: 'default' };
    const client = await connectClient(target);
    const rollouts =
      spec && role !== 'client' ? { queue: spec.rolloutQueue, slots: MAX_CONCURRENCY } : undefined;
    const workers = await startWorkers({
      target,
      client,
      store: environment.store,
      allowList: new AllowList(true),
      control: true,
      rollouts,
      pays,
      graceMs: 0,
    });
    return await work({ client, workers }).finally(async () => {
      await workers.stop();
      await client.connection.close();
    });
  } finally {
    await server.leave();
  }
}

export function joinEmbeddedServer(environment: Environment): Promise<EmbeddedServer> {
  createHome(environment);
  return EmbeddedServer.join(environment.home, undefined, environment.say);
}
