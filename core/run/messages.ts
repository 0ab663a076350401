// What `evolution` hears from users and from its children, and what it tells its children.
import type { Head } from '../artifacts/artifact';
import type { Grant, LeaseReport } from '../budget/lease-book';
import type { Budget } from '../config/schema';
import type { Card, Settlement } from '../merge/card';
import type { MergeNotice } from '../merge/messages';
import type { Hash } from '../names';
import { NO_DURATIONS, type Durations } from '../search/durations';
import type { Ended, Guidance, Progress } from '../search/search';
import type { TrialResult } from '../trial/assignment';
import type { StopReason } from './events';

export interface RunChanges {
  /** Only the keys given change. They are totals for the whole run, not additions. */
  budget?: Budget;
  concurrency?: number;
}

export type Command =
  { type: 'pause'; reason: string } | ({ type: 'resume' | 'update' } & RunChanges) | { type: 'cancel' };

export interface RunGuidance extends Guidance {
  version: number;
  slots: number;
  /** The calls that the search can expect in all, and those that this workflow of it can. */
  calls: number;
  allowance: number;
  /** What the merge workflow has settled, until the search has heard it. */
  answers: (Settlement & { number: number })[];
  /** How many of this workflow's cards the run has had. */
  cardsReceived: number;
  /** No earlier workflow of the search is still ending its steps. */
  isAlone: boolean;
}

/** What has happened in a search since its last report. */
export interface Findings {
  cards: Card[];
  settlements: Settlement[];
  /** With the version of the guidance, the last answer and the head that it knew of then. */
  standing?: Omit<Progress, 'settlements'> & { version: number; heard: number; head: Head };
  /** Rollouts in which the agent itself failed. */
  agentErrors: Hash[];
  durations: Durations;
  retiredSlots: number;
  /** It has left a checkpoint for a successor, and only ends its steps. */
  handover?: boolean;
  /** Its steps that have ended since that checkpoint. */
  relayed?: Ended[];
}

/** This keeps a message small. A successor reads any other steps from the journal, once its predecessors have closed. */
export const MOST_RELAYED = 64;

export function noFindings(): Findings {
  return { cards: [], settlements: [], agentErrors: [], durations: NO_DURATIONS, retiredSlots: 0 };
}

export interface ChildReport {
  child: string;
  lease: LeaseReport;
  findings?: Findings;
  /** For the method's own steering. */
  news?: unknown[];
  stopReason?: StopReason;
  /** Present in a child's last report. */
  closing?: { result?: TrialResult };
}

export interface Instruction {
  grant: Grant;
  guidance?: RunGuidance;
  relayed?: Ended[];
}

export type RunMessage = { command: Command } | { report: ChildReport } | { notice: MergeNotice };

export const RUN_SIGNAL = 'run';
export const INSTRUCTION_SIGNAL = 'instruction';
export const MERGE_SIGNAL = 'merge';
export const COMMAND_UPDATE = 'command';
export const ORDER_UPDATE = 'order';
