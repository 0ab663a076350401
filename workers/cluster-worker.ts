import { setTimeout as sleep } from 'node:timers/promises';
import { SHARED_ROLLOUT_QUEUE } from '../core/names';
import { AllowList } from '../infra/host/allow-list';
import type { Store } from '../infra/store/store';
import { clusterTarget, connectClient } from '../infra/temporal/connection';
import { startWorkers } from './start-workers';

export interface ClusterWorkerOptions {
  role: 'control' | 'rollout' | 'all';
  slots: number;
  store: Store;
  onReady: (address: string) => void;
  signal: AbortSignal;
}

/** Under the 30 s that Kubernetes and systemd allow by default. */
const GRACE_MS = 25_000;

/** Serves a cluster until the signal. Calls in flight then finish, and their rollouts go on elsewhere. */
export async function runClusterWorker({
  role,
  slots,
  store,
  onReady,
  signal,
}: ClusterWorkerOptions): Promise<void> {
  const [target, allowList] = [clusterTarget(), new AllowList(false)];
  const client = await connectClient(target);
  const rollouts = role === 'control' ? undefined : { queue: SHARED_ROLLOUT_QUEUE, slots };
  const workers = await startWorkers({
    target,
    client,
    store,
    allowList,
    control: role !== 'rollout',
    rollouts,
    pays: true,
    graceMs: GRACE_MS,
  });
  onReady(target.address);
  try {
    while (!signal.aborted) {
      workers.assertHealthy();
      await sleep(100);
    }
  } finally {
    await workers.stop();
    await client.connection.close();
  }
}
