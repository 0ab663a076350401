// What the HTTP API needs of the cluster beyond the public library.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { readFleet, type Fleet } from '../../infra/fleet/presence';
import { Archive } from '../../infra/store/archive';
import { assertCreateOnly } from '../../infra/store/store';
import { clusterTarget, connectClient, isReachable } from '../../infra/temporal/connection';
import type { Environment } from '../environment';
import { GenesisLedger } from '../population/genesis-ledger';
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
  /** Kept between requests, so that each reads only the records that are new. */
  genesisFor(tenant: string, library: string): GenesisLedger;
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
  const populations = new LRUCache<string, GenesisLedger>({ max: 16 });
  return {
    archiveFor,
    viewsFor: (tenant) => new Views({ ...environment, archive: archiveFor(tenant) }),
    genesisFor(tenant, library) {
      const ledger =
        populations.get(`${tenant}/${library}`) ??
        new GenesisLedger({ library, environment: { ...environment, archive: archiveFor(tenant) } });
      populations.set(`${tenant}/${library}`, ledger);
      return ledger;
    },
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
