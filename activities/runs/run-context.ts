import { LRUCache } from 'lru-cache';
import { snapshotOf, type Contents, type Head, type Snapshot } from '../../core/artifacts/artifact';
import { mapValuesAsync } from '../../core/collections';
import { required } from '../../core/errors';
import type { Hash, RunRef } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import { TaskPages } from '../../infra/runs/task-pages';
import type { Archive } from '../../infra/store/archive';
import type { Services } from '../services';

/** Names a run and its split tasks. */
export interface RunScope {
  run: RunRef;
  pages: Hash;
}

export interface RunContext {
  services: Services;
  archive: Archive;
  records: RunRecords;
  ledger: Ledger;
  spec: RunSpec;
}

export interface ScopeContext extends RunContext {
  tasks: TaskPages;
}

const opened = new WeakMap<Services, LRUCache<string, ScopeContext>>();

export async function openRun(services: Services, run: RunRef): Promise<RunContext> {
  const archive = services.archive(run.tenant);
  archive.beginRun(run.id);
  const records = new RunRecords(archive, run.id);
  const spec = required(await records.spec(), `run ${run.id} in this worker's store`);
  for (const policy of Object.values(spec.policies))
    if (typeof policy !== 'string' && 'path' in policy) services.allowList.assertModule(policy.path);
  return { services, archive, records, ledger: new Ledger(archive, spec.settings.library), spec };
}

/** Kept between activities, since none of it changes. */
export async function openScope(services: Services, { run, pages }: RunScope): Promise<ScopeContext> {
  const cache = opened.get(services) ?? new LRUCache({ max: 32 });
  opened.set(services, cache);
  const key = `${run.tenant}/${run.id}/${pages}`;
  const known = cache.get(key);
  if (known) return known;
  const context = await openRun(services, run);
  const scope = { ...context, tasks: await TaskPages.open(context.archive, pages) };
  cache.set(key, scope);
  return scope;
}

export function readContents({ archive }: RunContext, snapshot: Snapshot): Promise<Contents> {
  return mapValuesAsync(snapshot, (blob) => archive.text(blob));
}

export function readHead(context: RunContext, head: Head): Promise<Contents> {
  return readContents(context, snapshotOf(head));
}

export function storeContents({ archive }: RunContext, contents: Contents): Promise<Snapshot> {
  return mapValuesAsync(contents, (content) => archive.putBlob(content));
}
