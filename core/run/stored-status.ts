import type { Head } from '../artifacts/artifact';
import type { Usage } from '../budget/usage';
import type { Budget } from '../config/schema';
import type { Outcome } from '../merge/card';
import type { GateView } from '../merge/gate';
import type { Approval } from '../merge/messages';
import type { Hash } from '../names';
import type { TestResult } from '../statistics/confirmation';
import type { Effect } from '../statistics/effect';
import type { SplitSizes } from '../tasks/task';
import type { RunEvent, StopReason } from './events';
import type { StartPoint } from './spec';

export type RunPhase = 'starting' | 'searching' | 'testing' | 'finished';
export type Status = 'running' | 'paused' | 'completed' | 'cancelled' | 'failed';
export type RunVerdict = 'confirmed' | 'unconfirmed' | 'unchanged';

/** `search` is all that the method's own child does; `test` is the sealed test, a recheck or an evaluation. */
export type Spending = Partial<Record<'search' | 'trials' | 'oracle' | 'test', Usage>>;

export interface Faults {
  agentErrors: number;
  lastAgentError?: Hash;
  lastProposerError?: Hash;
}

/** A run's status as it is stored: with hashes where the public result has text. Each method adds its own fields. */
export interface StoredStatus {
  status: Status;
  phase: RunPhase;
  pauseReason?: string;
  stopReason?: StopReason;
  error?: string;
  verdict: RunVerdict;
  head: Head;
  start?: { head: Head; from: Record<string, StartPoint>; sizes: SplitSizes; overruled: number };
  test: TestResult | null;
  promoted: boolean;
  /** `dev` differs from `stable`, yet no test row could be paid for. */
  untested: boolean;
  /** The rows that its sealed test set out to cover. */
  testTasks?: number;
  score?: { split: 'train' | 'validation'; value: number; tasks: number };
  usage: Usage;
  spending: Spending;
  budget: Budget;
  concurrency: number;
  followsFleet: boolean;
  activeMs: number;
  outcomes: Partial<Record<Outcome, number>>;
  faults: Faults;
  gate: GateView;
  approvals: Approval[];
  oracle: { calls: number; budget: number; spent: boolean };
  finalTrial?: string;
  edits?: Hash;
  explanation?: Record<Hash, Effect | undefined>;
}

export interface ProgressRecord {
  at: string;
  status: StoredStatus;
  events: RunEvent[];
}

export function isFinished(status: Status): boolean {
  return status !== 'running' && status !== 'paused';
}
