import type { Hash } from '../../core/names';
import { SPLITS, type Split } from '../../core/tasks/task';
import type { Archive } from '../store/archive';

/** The split of every task that a library has seen, by identity. */
export async function readSplitMemory(archive: Archive, hash: Hash | null): Promise<Map<string, Split>> {
  if (hash === null) return new Map();
  const lists = await archive.value<Record<Split, string[]>>(hash);
  return new Map(SPLITS.flatMap((split) => lists[split].map((identity) => [identity, split] as const)));
}

export function storeSplitMemory(archive: Archive, memory: ReadonlyMap<string, Split>): Promise<Hash> {
  const lists: Record<Split, string[]> = { train: [], validation: [], test: [] };
  for (const [identity, split] of memory) lists[split].push(identity);
  for (const split of SPLITS) lists[split].sort();
  return archive.putValue(lists);
}
