// What the HTTP API needs of the cluster beyond the public library.
import { randomUUID } from 'node:crypto';
import { readFleet, type Fleet } from '../../infra/fleet/presence';
import { Archive } from '../../infra/store/archive';
import { assertCreateOnly } from '../../infra/store/store';
import { clusterTarget, connectClient, isReachable } from '../../infra/temporal/connection';
import type { Environment } from '../environment';
import { Ratchet } from '../ratchet';
import { Views } from '../views/views';
import { reserveBudget, type TenantBudget } from './tenant-budget';

// The server names records in a tenant's archive, and reaches the store only through the client.
export { hashValue } from '../../infra/store/hashing';
export { jsonLogger, type Logger } from '../../infra/metrics/logger';
export { metrics, registry } from '../../infra/metrics/metrics';

export interface Tenants {
  ratchetFor(tenant: string, budget: TenantBudget | undefined): Ratchet;
  archiveFor(tenant: string): Archive;
  viewsFor(tenant: string): Views;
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
  const archiveFor = (tenant: string): Archive => new Archive(environment.store, tenant);
  const environmentFor = (tenant: string): Environment => ({ ...environment, archive: archiveFor(tenant) });
  return {
    archiveFor,
    environmentFor,
    viewsFor: (tenant) => new Views(environmentFor(tenant)),
    ratchetFor(tenant, limits) {
      const archive = archiveFor(tenant);
      return new Ratchet({
        environment: {
          ...environment,
          archive,
          admit: limits && ((run, budget) => reserveBudget(archive, limits, run, budget)),
        },
      });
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
