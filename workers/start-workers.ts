import type { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { memoize } from 'es-toolkit/function';
import { bind, controlSteps, rolloutSteps } from '../activities';
import type { Services } from '../activities/services';
import { messageOf, OperationError } from '../core/errors';
import { CONTROL_QUEUE, SHARED_ROLLOUT_QUEUE } from '../core/names';
import { STICKY_TIMEOUT_MS } from '../core/timing';
import { Demand } from '../infra/fleet/demand';
import { awaitStraySteps, readFleet, type Presence } from '../infra/fleet/presence';
import { RateLimits } from '../infra/fleet/rate-limits';
import type { AllowList } from '../infra/host/allow-list';
import { SandboxPool } from '../infra/sandbox/sandbox-pool';
import { Archive } from '../infra/store/archive';
import type { Store } from '../infra/store/store';
import type { TemporalTarget } from '../infra/temporal/connection';
import { installRuntime, workflowBundle } from './runtime';

export interface WorkerSetup {
  target: TemporalTarget;
  client: Client;
  store: Store;
  allowList: AllowList;
  /** Whether to run workflows and the ledger's activities. */
  control: boolean;
  /** The queue whose paid steps this process takes, and how many at a time. */
  rollouts?: { queue: string; slots: number };
  /** False for a process that only helps a run to wind down: it replays journals and pays for nothing. */
  pays: boolean;
  /** How long calls in flight may take to finish once the workers are told to stop. */
  graceMs: number;
}

export interface RunningWorkers {
  /** What other workers should know of this one's work. */
  work(): Pick<Presence, 'wants' | 'paying'>;
  /** Throws if a worker has broken down. */
  assertHealthy(): void;
  /** No new call is begun from now on. */
  drain(): void;
  stop(): Promise<void>;
}

/**
 * The SDK ends a workflow's turn after 5 s by the clock, which can abort Node. So a process that was only stopped for a while
 * would crash, and no user's code runs in a workflow. The SDK doesn't publish this option, so a test checks that it is read.
 */
export const NO_DEADLOCK_DETECTOR = { isolateExecutionTimeout: 2 ** 32 - 1 };

export async function startWorkers(setup: WorkerSetup): Promise<RunningWorkers> {
  installRuntime();
  let draining = !setup.pays;
  const sandbox = new SandboxPool();
  const services: Services = {
    client: setup.client,
    sandbox,
    allowList: setup.allowList,
    rateLimits: new RateLimits(setup.store),
    demand: new Demand(),
    paying: new Map(),
    awaitStraySteps: (run, signal) => awaitStraySteps(setup.store, run, signal),
    fleetSlots: async () => (await readFleet(setup.store)).slots,
    isDraining: () => draining,
    archive: memoize((tenant: string) => new Archive(setup.store, tenant)),
  };

  const { namespace, ...reach } = setup.target;
  const connection = await NativeConnection.connect({
    ...reach,
    metadata: { 'temporal-namespace': namespace },
  });
  const common = {
    connection,
    namespace,
    shutdownGraceTime: setup.graceMs,
    // Activities pace their own heartbeats.
    maxHeartbeatThrottleInterval: '1 s' as const,
  };
  const options: WorkerOptions[] = [];
  if (setup.control) {
    options.push({
      ...common,
      taskQueue: CONTROL_QUEUE,
      workflowBundle: workflowBundle(),
      activities: bind(services, controlSteps),
      stickyQueueScheduleToStartTimeout: STICKY_TIMEOUT_MS,
      ...NO_DEADLOCK_DETECTOR,
    });
  }
  if (setup.rollouts) {
    const { queue, slots } = setup.rollouts;
    options.push({
      ...common,
      taskQueue: queue,
      activities: bind(services, rolloutSteps),
      maxConcurrentActivityTaskExecutions: slots,
      // Each poll that a frozen worker has open can swallow one attempt, for a heartbeat's time-out.
      // A run's own queue has no other worker that would have taken it.
      maxConcurrentActivityTaskPolls: Math.min(slots, slots > 64 || queue !== SHARED_ROLLOUT_QUEUE ? 8 : 2),
    });
  }

  const workers = await Promise.all(options.map((each) => Worker.create(each)));
  const running = workers.map((worker) => worker.run());
  let breakdown: unknown;
  Promise.all(running).catch((error: unknown) => (breakdown = error));
  return {
    work: () => ({ wants: services.demand.wants, paying: [...new Set(services.paying.values())] }),
    assertHealthy() {
      if (breakdown !== undefined) throw new OperationError(`the worker broke down: ${messageOf(breakdown)}`);
    },
    drain: () => void (draining = true),
    async stop() {
      draining = true;
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await Promise.allSettled(running);
      await sandbox.close();
      await connection.close();
    },
  };
}
