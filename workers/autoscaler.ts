// Sizes the rollout workers' Deployment to the depth of the queue. Several control workers may do so, and come to the same size.
import { setTimeout as sleep } from 'node:timers/promises';
import { clamp } from 'es-toolkit/math';
import { z } from 'zod';
import { InputError, messageOf } from '../core/errors';
import { parseJson } from '../core/json';
import { readFleet } from '../infra/fleet/presence';
import { setting } from '../infra/host/settings';
import { Deployment } from '../infra/kubernetes/deployment';
import type { Logger } from '../infra/metrics/logger';
import type { Store } from '../infra/store/store';

const scalingSchema = z.strictObject({
  deployment: z.string(),
  slots: z.int().min(1),
  least: z.int().min(1),
  most: z.int().min(1),
  scaleDownSeconds: z.number().min(0),
});

type Scaling = z.output<typeof scalingSchema>;

const LOOK_EVERY_MS = 5000;

/** It grows at once. Every pod that stops hands rollouts over, so it shrinks only to the most that has been needed lately. */
export class ReplicaPolicy {
  private needs: { replicas: number; at: number }[] = [];

  constructor(private readonly scaling: Omit<Scaling, 'deployment'>) {}

  replicasFor(slotsWanted: number, current: number, now: number): number {
    const { slots, least, most, scaleDownSeconds } = this.scaling;
    // What was needed before this worker started is not known.
    if (this.needs.length === 0) this.needs.push({ replicas: current, at: now });
    this.needs = this.needs.filter(({ at }) => now - at < 1000 * scaleDownSeconds);
    this.needs.push({ replicas: Math.ceil(slotsWanted / slots), at: now });
    return clamp(Math.max(...this.needs.map(({ replicas }) => replicas)), least, most);
  }
}

/** Undefined unless the chart has set `RATCHET_AUTOSCALING`. */
export function autoscalerFor(
  store: Store,
  logger: Logger,
): ((signal: AbortSignal) => Promise<void>) | undefined {
  const text = setting('RATCHET_AUTOSCALING');
  if (text === undefined) return undefined;
  const { data: scaling, error } = scalingSchema.safeParse(parseJson(text));
  if (error) throw new InputError(`RATCHET_AUTOSCALING: ${z.prettifyError(error)}`);
  const [deployment, policy] = [new Deployment(scaling.deployment), new ReplicaPolicy(scaling)];
  const look = async (): Promise<void> => {
    const [{ wanted }, from] = await Promise.all([readFleet(store), deployment.replicas()]);
    const to = policy.replicasFor(wanted, from, Date.now());
    if (to !== from) logger.info({ wanted, from, to: await deployment.scale(to) }, 'Rollout workers scaled');
  };
  return async (signal) => {
    while (!signal.aborted) {
      await look().catch((failure: unknown) =>
        logger.warn({ error: messageOf(failure) }, 'Rollout workers were not scaled'),
      );
      await sleep(LOOK_EVERY_MS, undefined, { ref: false });
    }
  };
}
