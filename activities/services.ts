import type { Client } from '@temporalio/client';
import type { Demand } from '../infra/fleet/demand';
import type { RateLimits } from '../infra/fleet/rate-limits';
import type { AllowList } from '../infra/host/allow-list';
import type { Sandbox } from '../infra/sandbox/sandbox';
import type { Archive } from '../infra/store/archive';

/** What a worker process lends to its activities. */
export interface Services {
  archive(tenant: string): Archive;
  client: Client;
  sandbox: Sandbox;
  allowList: AllowList;
  rateLimits: RateLimits;
  demand: Demand;
  /** The run of each paid step that is under way here. */
  paying: Map<object, string>;
  awaitStraySteps(run: string, signal: AbortSignal): Promise<void>;
  fleetSlots(): Promise<number>;
  /** The worker is on its way out, or only winds a run down: it may finish a call but not begin one. */
  isDraining(): boolean;
}
