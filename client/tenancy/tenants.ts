// What the HTTP API needs of the cluster beyond the public library.
import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { codeOf, InputError } from '../../core/errors';
import { isRecord } from '../../core/json';
import { readFleet, type Fleet } from '../../infra/fleet/presence';
import { watchingReads } from '../../infra/host/file-access';
import { Archive } from '../../infra/store/archive';
import { assertCreateOnly } from '../../infra/store/store';
import { clusterTarget, connectClient, isReachable } from '../../infra/temporal/connection';
import { environmentOf } from '../environment';
import { GenesisLedger } from '../population/genesis-ledger';
import { Ratchet } from '../ratchet';
import type { Upload } from '../remote/upload';
import { reserveBudget, type TenantBudget } from './tenant-budget';

// The server names records in a tenant's archive, and reaches the store only through the client.
export { hashValue } from '../../infra/store/hashing';

export { jsonLogger, type Logger } from '../../infra/metrics/logger';
export { metrics, registry } from '../../infra/metrics/metrics';

export interface Tenants {
  ratchetFor(tenant: string, budget: TenantBudget | undefined): Ratchet;
  archiveFor(tenant: string): Archive;
  /** Kept between requests, so that each reads only the records that are new. */
  genesisFor(tenant: string, library: string): GenesisLedger;
  fleet(): Promise<Fleet>;
  isReady(): Promise<boolean>;
  close(): Promise<void>;
}

export async function openTenants(): Promise<Tenants> {
  const environment = environmentOf({});
  await assertCreateOnly(environment.store);
  const client = await connectClient(clusterTarget());
  const archiveFor = (tenant: string): Archive => new Archive(environment.store, tenant);
  const populations = new LRUCache<string, GenesisLedger>({ max: 16 });
  return {
    archiveFor,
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
          client,
          admit: limits && ((run, budget) => reserveBudget(archive, limits, run, budget)),
        },
      });
    },
    fleet: () => readFleet(environment.store),
    isReady: async () =>
      (await isReachable(client)) &&
      environment.store.get(`@fleet/probes/${randomUUID()}`).then(
        () => true,
        () => false,
      ),
    close: () => client.connection.close(),
  };
}

/** Unpacks an upload for as long as `work` takes, and keeps its config from reading any other file of this machine. */
export async function withUpload<T>(
  { config, files, folder }: Upload,
  work: (cwd: string) => Promise<T>,
): Promise<T> {
  if (isRecord(config) && isRecord(config.data) && 'huggingface' in config.data)
    throw new InputError('data.huggingface: the server fetches nothing; send the rows');
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'ratchet-upload-')));
  // A config with no name may be named after its folder.
  const root = join(scratch, 'upload');
  const inside = (path: string): string => {
    if (`${path}/`.startsWith(`${root}/`) && !path.includes('\0')) return path;
    throw new InputError(`${path} is not among the uploaded files`);
  };
  try {
    for (const { path, base64, mode } of files) {
      const write = async (target: string): Promise<void> => {
        await mkdir(dirname(target), { recursive: true });
        await writeFile(target, Buffer.from(base64, 'base64'), { mode: mode | 0o400, flag: 'wx' });
      };
      await write(inside(join(root, path))).catch((error: unknown) => {
        throw ['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')
          ? new InputError(`${path} can't be one of the uploaded files`)
          : error;
      });
    }
    const cwd = inside(join(root, folder));
    await mkdir(cwd, { recursive: true });
    return await watchingReads(inside, () => work(cwd));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replaceAll(`${root}/`, '')) : error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
