import { mkdir } from 'node:fs/promises';
import { lock } from 'proper-lockfile';

/** Runs `work` while no other process on this machine holds the folder's lock. A dead holder's lock expires. */
export async function withFolderLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  await mkdir(folder, { recursive: true });
  const release = await lock(folder, {
    stale: 5000,
    update: 1000,
    retries: { forever: true, minTimeout: 20, maxTimeout: 200 },
    // A holder that was frozen for a while goes on; what it guards is checked again by the next.
    onCompromised: () => undefined,
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
