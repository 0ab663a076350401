import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { InputError, messageOf } from '../core/errors';
import { SHARED_ROLLOUT_QUEUE } from '../core/names';
import { announcePresence } from '../infra/fleet/presence';
import { AllowList } from '../infra/host/allow-list';
import type { Logger } from '../infra/metrics/logger';
import { metrics, registry } from '../infra/metrics/metrics';
import { keepKeysHome } from '../infra/models/providers';
import { RunRecords } from '../infra/runs/run-records';
import { Archive } from '../infra/store/archive';
import { assertCreateOnly, type Store } from '../infra/store/store';
import { clusterTarget, connectClient, isReachable } from '../infra/temporal/connection';
import { outdatedWorkflows } from '../infra/temporal/outdated';
import { ensureWorkflow } from '../infra/temporal/run-workflow';
import { autoscalerFor } from './autoscaler';
import { installRuntime } from './runtime';
import { startWorkers } from './start-workers';

export interface ClusterWorkerOptions {
  role: 'control' | 'rollout' | 'all';
  slots: number;
  /** For /healthz, /readyz and /metrics. */
  port?: number;
  temporalMetricsPort?: number;
  graceSeconds: number;
  store: Store;
  logger: Logger;
  signal: AbortSignal;
}

/** Serves a cluster until the signal. Calls in flight then finish, and their rollouts go on elsewhere. */
export async function runClusterWorker(options: ClusterWorkerOptions): Promise<void> {
  const { role, store, logger, signal } = options;
  const target = clusterTarget();
  const allowList = new AllowList(false);
  const slots = role === 'control' ? 0 : options.slots;
  const autoscale = autoscalerFor(store, logger);
  installRuntime({ logger, metricsPort: options.temporalMetricsPort });
  keepKeysHome();
  await assertCreateOnly(store);
  const client = await connectClient(target);
  let isUp = false;
  let reachesStore = true;
  const isReady = async (): Promise<boolean> =>
    isUp && reachesStore && !signal.aborted && isReachable(client);
  const probes = options.port === undefined ? undefined : await serveProbes(options.port, isReady);

  const control = role !== 'rollout';
  const rollouts = slots > 0 ? { queue: SHARED_ROLLOUT_QUEUE, slots } : undefined;
  const workers = await startWorkers({
    target,
    client,
    store,
    allowList,
    control,
    rollouts,
    pays: true,
    graceMs: options.graceSeconds * 1000,
  });
  const withdraw = await announcePresence(
    store,
    // One that drains takes nothing new, but may still be paying.
    () => ({
      ...(signal.aborted ? { control: false, slots: 0 } : { control, slots }),
      modules: allowList.folders ?? [],
      ...workers.work(),
    }),
    (reached) => (reachesStore = reached),
  );
  metrics.slots.set(slots);
  isUp = true;
  logger.info({ role, slots, address: target.address, namespace: target.namespace }, 'Worker ready');
  try {
    void autoscale?.(signal);
    if (control) await takeOverRuns(client, store, logger);
    while (!signal.aborted) {
      workers.assertHealthy();
      await sleep(100);
    }
    logger.info('Worker draining');
  } finally {
    await workers.stop().finally(withdraw);
    await client.connection.close();
    probes?.close();
  }
}

/** After an upgrade, starts each of the cluster's unfinished runs again from the store. One that fails is logged. */
async function takeOverRuns(client: Client, store: Store, logger: Logger): Promise<void> {
  const warn = (error: unknown, run?: string): void =>
    logger.warn({ error: messageOf(error), run }, 'A run was not taken over. "ratchet resume" does it');
  const outdated = await outdatedWorkflows(client).catch((error: unknown) => warn(error));
  for (const { workflowId, type } of outdated ?? []) {
    if (type !== 'evolution') continue;
    const [tenant = '', , id = ''] = workflowId.split('/');
    try {
      const records = new RunRecords(new Archive(store, tenant), id);
      const spec = await records.spec();
      if (spec?.rolloutQueue !== SHARED_ROLLOUT_QUEUE) continue;
      await ensureWorkflow(client, { tenant, id }, spec, records);
      logger.info({ tenant, run: id }, 'Run taken over from an earlier release');
    } catch (error) {
      warn(error, id);
    }
  }
}

/** A worker that breaks down exits, so one that answers is healthy. An outage of others only makes it unready. */
async function serveProbes(port: number, isReady: () => Promise<boolean>): Promise<Server> {
  const answer = async (path = ''): Promise<[status: number, body: string]> => {
    if (path === '/metrics') return [200, await registry.metrics()];
    if (path === '/healthz' || (path === '/readyz' && (await isReady()))) return [200, 'ok\n'];
    return path === '/readyz' ? [503, 'not ready\n'] : [404, 'not found\n'];
  };
  const server = createServer(({ url }, response) => {
    void answer(url).then(([status, body]) =>
      response.writeHead(status, { 'content-type': registry.contentType }).end(body),
    );
  });
  await once(server.listen(port, '0.0.0.0'), 'listening').catch((error: unknown) => {
    throw new InputError(`--port ${port} can't be used: ${messageOf(error)}`);
  });
  return server;
}
