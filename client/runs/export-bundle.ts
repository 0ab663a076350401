// What exporting a run needs of the store, so that a client with no access to it can export by the same code.
import { folderIn } from '../../core/files/folder';
import type { Hash } from '../../core/names';
import type { StoredStatus } from '../../core/run/stored-status';
import { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { CLIENT_PARTS } from '../../methods/registry/client';
import type { Environment } from '../environment';
import type { ExportedRun } from './export';

export interface ExportBundle {
  run: ExportedRun;
  status: StoredStatus;
  /** Base64, by key under the tenant. */
  records: Record<string, string>;
}

export async function bundleOf(
  { store, archive: { tenant } }: Environment,
  run: ExportedRun,
  status: StoredStatus,
): Promise<ExportBundle> {
  const records: ExportBundle['records'] = {};
  const recording = Object.assign(new MemoryStore(), {
    async get(key: string) {
      const value = await store.get(key);
      if (value) records[key.slice(tenant.length + 1)] = value.toString('base64');
      return value;
    },
  });
  const archive = new Archive(recording, tenant);
  await new RunRecords(archive, run.id).opening();
  await CLIENT_PARTS[run.method]?.outputs?.(archive, run, status);
  const heads = [status.head];
  for await (const { state } of new Ledger(archive, run.settings.library).history()) heads.push(state.dev);
  for (const [id, { source, strategy }] of Object.entries(run.artifacts)) {
    for (const blob of new Set<Hash>([source, ...heads.flatMap((each) => each[id]?.blob ?? [])])) {
      const content = await archive.text(blob);
      for (const file of Object.values(strategy === 'file-tree' ? folderIn(content) : {}))
        if ('blob' in file) await archive.blob(file.blob);
    }
  }
  const { id, method, artifacts, settings } = run;
  return { run: { id, method, artifacts, settings: { library: settings.library } }, status, records };
}

export async function archiveOf({ records }: ExportBundle): Promise<Archive> {
  const store = new MemoryStore();
  for (const [key, value] of Object.entries(records))
    await store.putIfAbsent(`bundle/${key}`, Buffer.from(value, 'base64'));
  return new Archive(store, 'bundle');
}
