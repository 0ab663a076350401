import type { Head, Snapshot } from '../artifacts/artifact';
import type { Look } from '../ledger/records';
import type { AuditTicket, Ticket, Verdict } from '../merge/messages';
import type { Hash } from '../names';
import type { Effect } from '../statistics/effect';
import type { Tally } from '../statistics/tally';
import type { Split } from '../tasks/task';

/** A `recheck` is the method's search, started once more after the run has stopped. */
export type Assignment = TrialAssignment | { purpose: 'recheck'; pairs: number };

/** What a trial workflow is asked to do. `pairs` is the most that it may roll out. */
export type TrialAssignment = { pairs: number } & (
  | { purpose: 'pool'; ticket: Ticket }
  /** Has this head reached the run's target on the validation split? */
  | { purpose: 'measure'; head: Head }
  | { purpose: 'preflight'; snapshot: Snapshot }
  | { purpose: 'audit'; audit: AuditTicket }
  | { purpose: 'confirm'; tested: Look }
  | { purpose: 'evaluate'; snapshot: Snapshot; split: Split }
  /** What each part of this head is worth. */
  | { purpose: 'explain'; head: Head }
);

export interface TrialResult {
  tally: Tally;
  /** Only a pool's trial and an audit have one. */
  verdict?: Verdict;
  /** By the card that leaves the part out. */
  parts?: Record<Hash, Effect | undefined>;
}

/** One task's row in a trial's stored results. A trial of one snapshot has no `before`. */
export interface ResultRow {
  position: number;
  split: Split;
  task: number;
  before?: ScoredRollout;
  after: ScoredRollout;
}

export interface ScoredRollout {
  rollout: string;
  score: number;
}
