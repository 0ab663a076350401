import type { Head } from '../artifacts/artifact';
import type { CostModel } from '../budget/cost-model';
import type { LeaseEntry } from '../budget/lease-book';
import { plus, type Usage } from '../budget/usage';
import { required } from '../errors';
import type { Look } from '../ledger/records';
import type { Card, Outcome } from '../merge/card';
import type { GateView } from '../merge/gate';
import type { Approval, MergeRequest, Opening } from '../merge/messages';
import type { Pace } from '../merge/pace';
import type { MethodName } from '../method/extensions';
import type { Hash, RunRef } from '../names';
import type { Durations } from '../search/durations';
import type { TestResult } from '../statistics/confirmation';
import type { Effect } from '../statistics/effect';
import type { Assignment } from '../trial/assignment';
import type { RunEvent, RunEventBody, StopReason } from './events';
import type { Findings, RunGuidance } from './messages';
import type { RunSettings } from './spec';
import type { Faults, Spending, StoredStatus } from './stored-status';

export interface RunStart {
  run: RunRef;
  method: MethodName;
  settings: RunSettings;
  rolloutQueue: string;
  /** The number of its last progress record, and that record's status. Set only if it starts again from the store. */
  prior?: { progress: number; status: StoredStatus; wasOutdated?: boolean };
}

/** A child workflow that holds part of the run's budget and slots. */
export interface Child {
  id: string;
  /** Absent for the searcher. */
  assignment?: Assignment;
  lease: LeaseEntry;
  stopped: boolean;
  /** See `parkIdleTickets`. */
  parking?: 'stopping' | 'parked' | 'reclaiming';
  /** A searcher that has a successor, and only ends its steps. */
  handedOver?: boolean;
  /** What its search starts from, if not a checkpoint. */
  start?: unknown;
  guidance?: RunGuidance;
  cardsReceived?: number;
  guidanceChanged?: boolean;
}

export interface MergeLink {
  outbox: MergeRequest[];
  /** What the ledger must not miss, until the envelope that carried it is answered. */
  owed: { sequence: number; request: MergeRequest }[];
  sent: number;
  acknowledged: number;
  working: boolean;
  auditing: boolean;
  approvals: Approval[];
  gate: GateView;
  pace: Pace;
  /** `activeMs` when it last sent anything. */
  sentAt: number;
  /** The run that has to leave before this one can join. */
  behind?: string;
}

export interface SearchProgress {
  /** Cards that the merge workflow has yet to settle. */
  pending: Card[];
  /** What it has settled and the search has yet to hear, and how many there have been. */
  answers: RunGuidance['answers'];
  answered: number;
  /** The version of the latest guidance. */
  guided: number;
  standing?: Findings['standing'];
  /** On their way to the searcher. */
  relayed?: Findings['relayed'];
  settledSinceCommit: number;
  durations: Durations;
  /** The head's score against the target. It is `complete` unless it was stopped early. */
  validation?: { headAge: number; score: number; tasks: number; complete: boolean };
  /** Another run has moved the head, so this one's winners may need a trial on a new one. */
  isOvertaken?: boolean;
  /** The next search starts again from the store. These cards wait for a person. */
  waiting?: Card[];
}

export type Phase =
  | 'new'
  | 'joining'
  | 'checking'
  | 'searching'
  | 'stopping'
  | 'looking'
  | 'testing'
  | 'recording'
  | 'rechecking'
  | 'concluding'
  | 'leaving';

/** All that `evolution` knows. It is carried whole across continue-as-new. Each method adds its own progress. */
export interface RunState extends Omit<RunStart, 'prior'> {
  prior?: { progress: number; calls: number; wasOutdated?: boolean };
  phase: Phase;
  opening?: Opening;
  head: Head;
  children: Child[];
  childrenStarted: number;
  /** Of children that have closed. */
  settledUsage: Usage;
  settledSpending?: Spending;
  oracleCalls: number;
  costs: CostModel;
  merge: MergeLink;
  search: SearchProgress;
  /** The latest contents that it has put on `dev` without a trial. */
  adopted?: Hash[];
  outcomes: Partial<Record<Outcome, number>>;
  faults: Faults;
  pauseReason?: string;
  /** The pause has taken effect. Later messages, such as a new budget, don't undo that. */
  rested?: boolean;
  /** The run paused itself, and goes on by itself once a person has decided. */
  awaitsApproval?: boolean;
  resumes: number;
  stopReason?: StopReason;
  error?: string;
  look?: { tested?: Look; recorded?: TestResult };
  /** The trial whose stored results are the sealed test's, or an evaluation's. */
  finalTrial?: string;
  /** The size of the sealed test, once it has begun. */
  testTasks?: number;
  test?: TestResult;
  /** A blob with what became of each edit. */
  edits?: Hash;
  /** What each part is worth, by the card that leaves it out. */
  explanation?: Record<Hash, Effect | undefined>;
  promoted: boolean;
  activeMs: number;
  /** Not yet stored. */
  events: RunEvent[];
  progressRecords: number;
  /** The cluster's rollout slots, when they were last seen. */
  fleetSlots?: number;
  /** The status in the latest progress record. */
  announced?: string;
}

export function openingOf(state: RunState): Opening {
  return required(state.opening, 'opening');
}

export function totalUsage(state: RunState): Usage {
  return plus(state.settledUsage, ...state.children.map((child) => child.lease.usage));
}

export function note(state: RunState, event: RunEventBody): void {
  state.events.push({ ...event, calls: totalUsage(state).calls });
}

export function tellMerge(state: RunState, request: MergeRequest): void {
  state.merge.outbox.push(request);
}

export function mergeHasAnswered({ merge }: RunState): boolean {
  return merge.outbox.length === 0 && merge.acknowledged >= merge.sent;
}
