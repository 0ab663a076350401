// What `evolution` hears from users and from its children, and what it tells its children.
import type { Grant, LeaseReport } from '../budget/lease-book';
import type { Budget } from '../config/schema';
import type { DecisionNews } from '../decisions/jobs';
import type { MergeNotice, Verdict } from '../merge/messages';
import type { Census } from '../population/messages';
import type { Findings, Guidance, SearchMemory } from '../search/exploration';
import type { Finale, Growth } from '../tree/messages';
import type { TrialResult } from '../trial/assignment';
import type { StopReason } from './events';

export interface RunChanges {
  /** Only the keys given change. They are totals for the whole run, not additions. */
  budget?: Budget;
  concurrency?: number;
}

export type Command =
  { type: 'pause'; reason: string } | ({ type: 'resume' | 'update' } & RunChanges) | { type: 'cancel' };

export type Control = Command & { id: string };

export interface ChildReport {
  holder: string;
  lease: LeaseReport;
  findings?: Findings;
  growth?: Growth;
  censuses?: Census[];
  /** A trial's, if it was certain before its last rollouts had ended. */
  verdict?: Verdict;
  /** Present in a child's last report. */
  closing?: {
    memory?: SearchMemory;
    result?: TrialResult;
    stopReason?: StopReason;
    finale?: Finale;
    decision?: DecisionNews;
  };
}

export interface Instruction {
  grant: Grant;
  guidance?: Guidance;
}

export type RunMessage = { control: Control } | { report: ChildReport } | { notice: MergeNotice };

export const RUN_SIGNAL = 'run';
export const INSTRUCTION_SIGNAL = 'instruction';
export const MERGE_SIGNAL = 'merge';
