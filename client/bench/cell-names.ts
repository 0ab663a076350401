import type { Hash } from '../../core/names';

/** A cell's run and its library share this name. A run that fails can't go on, so the next try is another. */
export function cellName(cell: Hash, attempt: number): string {
  return `bench-${cell.slice(0, 16)}-${attempt}`;
}

/** Cells are reached only by name, so that "the latest run" and its library stay the user's own. */
export function isCellName(name: string): boolean {
  return /^bench-[\da-f]{16}-\d+$/.test(name);
}
