// What people ask of a library's merge workflow, and what it answers.
import type { Head } from '../artifacts/artifact';
import type { Hash } from '../names';

export type Action =
  | { action: 'promote'; head: Head; receipt?: string }
  | { action: 'rollback' }
  | { action: 'spend'; run: string }
  | { action: 'approve' | 'reject'; diff: Hash; run: string; artifacts: string[] };

export type Order = Action & { id: string; by: string; reason?: string };

/** The number of the order's ledger record, or why there is none. */
export type Answer = { record: number } | { refusal: string };
