// What the HTTP API needs of the cluster beyond the public library.
import { randomUUID } from 'node:crypto';
import { readFleet, type Fleet } from '../../infra/fleet/presence';
import { Archive } from '../../infra/store/archive';
import { assertCreateOnly } from '../../infra/store/store';
import { clusterTarget, connectClient, isReachable } from '../../infra/temporal/connection';
import type { Environment } from '../environment';
import { Ratchet } from '../ratchet';
import { reserveBudget, type TenantBudget } from './tenant-budget';

// The server names records in a tenant's archive, and reaches the store only through the client.
export { hashValue } from '../../infra/store/hashing';
export { jsonLogger, type Logger } from '../../infra/metrics/logger';
export { metrics, registry } from '../../infra/metrics/metrics';

export interface Tenants {
  ratchetFor(tenant: string, budget: TenantBudget | undefined): Ratchet;
  environmentFor(tenant: string): Environment;
  fleet(): Promise<Fleet>;
  isReady(): Promise<boolean>;
  close(): Promise<void>;
}

export async function openTenants(environment: Environment): Promise<Tenants> {
  await assertCreateOnly(environment.store);
  return tenantsOf({ ...environment, client: await connectClient(clusterTarget()) });
}

/** With no client in the environment, each order connects by itself. */
export function tenantsOf(environment: Environment): Tenants {
  const { client } = environment;
  const environmentFor = (tenant: string): Environment => ({
    ...environment,
    archive: new Archive(environment.store, tenant),
  });
  return {
    environmentFor,
    ratchetFor(tenant, limits) {
      const own = environmentFor(tenant);
      own.admit = limits && ((run, budget) => reserveBudget(own.archive, limits, run, budget));
      return new Ratchet({ environment: own });
    },
    fleet: () => readFleet(environment.store),
    isReady: async () =>
      (client === undefined || (await isReachable(client))) &&
      environment.store.get(`@fleet/probes/${randomUUID()}`).then(
        () => true,
        () => false,
      ),
    close: async () => client?.connection.close(),
  };
}
