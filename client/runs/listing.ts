import type { Hash } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import { isFinished } from '../../core/run/stored-status';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';

/** A cell's run and its library share this name. A run that fails can't go on, so the next try is another. */
export function cellName(cell: Hash, attempt: number): string {
  return `bench-${cell.slice(0, 16)}-${attempt}`;
}

/** Cells are reached only by name, so that "the latest run" and its library stay the user's own. */
export function isCellName(name: string): boolean {
  return /^bench-[\da-f]{16}-\d+$/.test(name);
}

/** Oldest first, without evaluations and the cells of a bench. */
export async function listedRuns(
  archive: Archive,
  onDamage: (problem: string) => void = () => undefined,
): Promise<RunSpec[]> {
  return (await RunRecords.allSpecs(archive, onDamage)).filter(
    ({ id, settings }) => !settings.evaluation && !isCellName(id),
  );
}

export async function hasFinished(archive: Archive, id: string): Promise<boolean> {
  return isFinished((await new RunRecords(archive, id).status())?.status ?? 'running');
}
