import { sum } from 'es-toolkit/math';
import { InputError } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import { isFinished } from '../../core/run/stored-status';
import { DELETIONS, recordDeletion } from '../../infra/runs/deletions';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';
import type { Environment } from '../environment';
import { collectGarbage, type Garbage } from './collect-garbage';
import { inCollection } from './collection';

/** Throws unless it has ended. Gives what then records its deletion. */
async function deleterOf(archive: Archive, { id, cacheScope }: RunSpec): Promise<() => Promise<void>> {
  const status = await new RunRecords(archive, id).status();
  if (!status || !isFinished(status.status))
    throw new InputError(`run ${id} has not finished. Nothing was deleted; "ratchet cancel ${id}" ends it.`);
  return () => recordDeletion(archive, id, { usage: status.usage, cacheScope });
}

/** The record of its deletion comes first, so that any later collection finishes one that was cut off. */
export async function deleteRun(environment: Environment, spec: RunSpec): Promise<Garbage> {
  await (
    await deleterOf(environment.archive, spec)
  )();
  return collectGarbage(environment, { keepDays: Infinity });
}

/** All of a tenant's keys, its ledgers included. */
export function deleteTenant(
  environment: Environment,
  dryRun: boolean,
): Promise<{ tenant: string; runs: number; objects: number }> {
  const { archive, store } = environment;
  return inCollection(environment, dryRun, async (collection) => {
    const deleters = await readEach(await RunRecords.allSpecs(archive, environment.say), (spec) =>
      deleterOf(archive, spec),
    );
    if (!dryRun) await readEach(deleters, (record) => record());
    const folders = (await store.list(archive.tenant)).filter(
      (name) => ![DELETIONS, 'collections'].includes(name),
    );
    const counts: number[] = [];
    // Runs go first and blobs last, so that what is left at any moment refers to nothing that is gone.
    for (const folder of folders.sort().reverse()) {
      const keys = (await collection.keysUnder(folder)).reverse();
      counts.push((await readEach(keys, (key) => collection.delete(key))).length);
    }
    return { tenant: archive.tenant, runs: deleters.length, objects: sum(counts) };
  });
}
