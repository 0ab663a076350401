// What a family's ledger records besides looks, confirmations, promotions and rollbacks.
import type { Head } from '../artifacts/artifact';
import { shortHash, type Hash } from '../names';
import { counted } from '../text';
import type { Outcome } from './decision';

/** The record's number is the lease's fencing token. */
export interface LeaseEntry {
  kind: 'lease';
  run: string;
  by: string;
  expiresAt: number;
}

export interface ChallengerEntry {
  kind: 'challenger';
  run: string;
  fence: number;
  policy: Hash;
  /** Whoever had a hand in it since it was last a champion. */
  trainers: string[];
  experience: number;
  /** Empty if `dev` has this policy already. */
  dev: Head;
}

export type ErrandEntry = { run?: string; by: string; receipt: string } & (
  | ({ kind: 'decision'; scenario: string; policy: Hash; answer: Hash } & Omit<Outcome, 'hardFailure'>)
  | { kind: 'evidence'; command: string; arguments: string[]; passed: boolean; answer: Hash }
);

export type FamilyEntry = LeaseEntry | ChallengerEntry | ErrandEntry;

export function describeFamilyEntry(entry: FamilyEntry): string {
  switch (entry.kind) {
    case 'lease':
      return `Lease the family to run ${entry.run} (by ${entry.by})`;
    case 'challenger':
      return `Challenger ${shortHash(entry.policy)}, from ${counted(entry.experience, 'experience receipt')} (trained by ${entry.trainers.join(', ')})`;
    case 'decision':
      return `Decide ${entry.scenario}: ${entry.status} ${entry.path.join(' → ')}, reward ${entry.reward} (by ${entry.by})`;
    case 'evidence':
      return `Run ${[entry.command, ...entry.arguments].join(' ')}: ${entry.passed ? 'passed' : 'failed'} (by ${entry.by})`;
  }
}
