// Which runs a collection keeps whole, which have expired, and which were deleted.
import type { Hash } from '../../core/names';
import { isFinished } from '../../core/run/stored-status';
import { allDeletions, deletionName } from '../../infra/runs/deletions';
import { RunRecords, shortTrialName } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';

export interface Census {
  unfinished: string[];
  /** Whether a run's record goes. Its result's never do, unless the run was deleted. */
  drops(key: string): boolean;
  /** What may become of the journal entries that a run paid for, where nothing names them. */
  journalOf(run: string): 'kept' | 'shared' | 'dropped';
}

const DAY_MS = 86_400_000;
/** What a run needs only to go on, or to show its search task by task. */
const WORKING = ['steps', 'checkpoints', 'rollouts', 'results'];

export async function takeCensus(archive: Archive, keepDays: number): Promise<Census> {
  const deletions = await allDeletions(archive);
  const specs = (await RunRecords.allSpecs(archive)).filter(({ id }) => !deletions.has(deletionName(id)));
  const runs = await readEach(specs, async ({ id, cacheScope }) => {
    const last = (await new RunRecords(archive, id).lastProgress())?.value;
    const endedAt = last && isFinished(last.status.status) ? Date.parse(last.at) : undefined;
    const hasExpired = endedAt !== undefined && Date.now() - endedAt >= keepDays * DAY_MS;
    return { id, cacheScope, endedAt, hasExpired, result: shortTrialName(last?.status.finalTrial ?? '') };
  });
  const unfinished = runs.filter(({ endedAt }) => endedAt === undefined);
  const inUse = new Set<Hash>(unfinished.map(({ cacheScope }) => cacheScope));
  const expired = new Map(runs.filter(({ hasExpired }) => hasExpired).map((run) => [run.id, run]));
  return {
    unfinished: unfinished.map(({ id }) => id),
    drops(key) {
      const [, id = '', part = '', trial] = key.split('/');
      const run = expired.get(id);
      if (run === undefined) return deletions.has(deletionName(id));
      return WORKING.includes(part) && !(part === 'results' && trial === run.result);
    },
    journalOf(id) {
      const gone = expired.get(id) ?? deletions.get(deletionName(id));
      // An unfinished run with the same agent and scorer may have been answered from the cache, and read that entry again.
      return gone === undefined ? 'kept' : inUse.has(gone.cacheScope) ? 'shared' : 'dropped';
    },
  };
}
