// What is left of a deleted run: enough to keep its id from being used again, and its spending on its tenant's account.
import type { Usage } from '../../core/budget/usage';
import type { Hash } from '../../core/names';
import type { Archive } from '../store/archive';
import { readEach } from '../store/batches';
import { hashBytes } from '../store/hashing';

export interface Deletion {
  usage: Usage;
  cacheScope: Hash;
}

export const DELETIONS = 'deleted';

/** An id may say what the run was about, so only its hash is kept. */
export function deletionName(run: string): Hash {
  return hashBytes(run);
}

export async function recordDeletion(archive: Archive, run: string, deletion: Deletion): Promise<void> {
  await archive.create(`${DELETIONS}/${deletionName(run)}`, deletion);
}

export function deletionOf(archive: Archive, run: string): Promise<Deletion | undefined> {
  return archive.read(`${DELETIONS}/${deletionName(run)}`);
}

export async function allDeletions(archive: Archive): Promise<Map<Hash, Deletion>> {
  const found = await readEach(await archive.list(DELETIONS), async (name) => {
    const deletion = await archive.read<Deletion>(`${DELETIONS}/${name}`);
    return deletion ? [[name, deletion] as const] : [];
  });
  return new Map(found.flat());
}
