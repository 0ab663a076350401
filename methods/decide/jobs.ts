// What a run of `method: decide` is there to do, and what its search tells it.
import type { ReceiptFault } from '../../core/ledger/receipts';
import type { Hash } from '../../core/names';
import type { SplitSizes } from '../../core/tasks/task';

/** `train` goes on to a benchmark unless `confirm` is false. */
export type Job = 'decide' | 'evidence' | 'train' | 'benchmark';

export interface DecisionSettings {
  job: Job;
  /** Who asked. For `train`, the trainer. */
  by: string;
  episodes: number;
  /** What the actors and the assessor take for one scenario. */
  callsPerScenario: number;
  attempts: number;
  leaseMs: number;
  /** For `benchmark`. */
  challenger?: Hash;
}

export interface Training {
  policy: Hash;
  /** How many searches it learned from. */
  experience: number;
  /** Stored experience that was left out, by reason. */
  refused: Partial<Record<ReceiptFault | 'false' | 'hidden' | 'repeated', number>>;
  /** The mean reward on scenarios that it was trained on, so it runs high. */
  fit: { scenarios: number; before: number; after: number };
}

/** A decision or an evidence run that is done: blobs with its answer, and with its entry for the ledger. */
export interface Answered {
  answer: Hash;
  entries: Hash;
}

export type DecisionNews = { practised: true } | { training: Training } | { answered: Answered };

export function isOneRequest({ job }: DecisionSettings): boolean {
  return job === 'decide' || job === 'evidence';
}

/** The most calls that the job can take. */
export function callsForJob(
  { job, episodes, callsPerScenario }: DecisionSettings,
  confirm: boolean,
  sizes: SplitSizes,
): number {
  if (job === 'evidence') return 1;
  if (job === 'decide') return 1 + callsPerScenario;
  const practice = job === 'train' ? episodes + Math.min(episodes, sizes.train) * callsPerScenario : 0;
  return Math.max(1, practice + (confirm ? sizes.test * (2 + callsPerScenario) : 0));
}
