// What runs and their library's merge workflow say to each other.
import type { Head, Snapshot } from '../artifacts/artifact';
import type { Look } from '../ledger/records';
import type { Hash } from '../names';
import type { StartPoint } from '../run/spec';
import type { TestResult } from '../statistics/confirmation';
import type { Effect } from '../statistics/effect';
import type { Tally } from '../statistics/tally';
import type { SplitSizes } from '../tasks/task';
import type { Decision } from '../trial/acceptance';
import type { Card, Settlement } from './card';
import type { GateView } from './gate';
import type { Answer, Order } from './orders';
import type { Pace } from './pace';

/** What a run learns on joining its library. */
export interface Opening {
  head: Head;
  startedFrom: Record<string, StartPoint>;
  /** A blob that lists the pages of each split. */
  pages: Hash;
  sizes: SplitSizes;
  /** With `parallel: cluster`: how many training tasks each cluster has. They are stored in this order. */
  clusters?: number[];
  /** The hash of the test rows and the evaluator. */
  testRows: Hash;
  /** Rows that stay in another split than the user's files say. */
  overruled: number;
}

export interface Candidate {
  snapshot: Snapshot;
  /** The fused diff that leads to it from the head. */
  diff: Hash;
}

/** Leave to try some cards against a head. The run that owns the cards pays for the trial. */
export interface Ticket {
  epoch: number;
  /** A `rebase` is a winner whose head has moved, and only has to show that it does no harm. */
  purpose: 'trial' | 'oracle' | 'rebase';
  head: Head;
  cards: Card[];
  candidate: Candidate;
}

/** Leave to check a commit: the heads on either side of it. */
export interface AuditTicket {
  epoch: number;
  before: Head;
  after: Head;
}

/** A change that has passed its trial and the oracle, and waits for a person. */
export interface Approval {
  diff: Hash;
  artifacts: string[];
  head: Head;
  snapshot: Snapshot;
  tally: Tally;
  /** The first release stored none. */
  cards?: Hash[];
}

export interface Verdict {
  epoch: number;
  decision: Decision;
  /** Absent if no card was left to try. */
  candidate?: Candidate;
  /** What each card did in the experiment that came before the comparison. */
  effects?: Record<Hash, Effect | undefined>;
  tally: Tally;
  /** Cards that fell out before the comparison. */
  dropped: Settlement[];
}

export interface MemberSettings {
  /** Its winners land on a head that has moved without a no-harm trial. */
  landsUntried: boolean;
  /** Even the cards that its experiment has proven get a trial. */
  triesAll: boolean;
  /** What it does that only one run can do at a time. */
  exclusiveWork?: string;
}

/** A pair is tested in place of `stable` and `dev`, a challenger in place of `dev`, and a baseline in place of `stable`. */
export interface LookRequest {
  type: 'look';
  /** A recorded answer from fewer rows than this is not the last word. */
  tasks: number;
  /** How many of its test list it will roll out. */
  pairs: number;
  baseline?: Head;
  pair?: [before: Hash, after: Hash];
  challenge?: { policy: Hash; attempts: number };
}

/** What a run knows of its turn at exclusive work, which a merge workflow that has started afresh does not. */
export interface Turn {
  hasBegun?: boolean;
  behind?: string;
}

export type MergeRequest =
  /** `waiting` are changes that waited for a person when an earlier merge workflow was lost. */
  | ({
      type: 'join';
      settings: MemberSettings;
      waiting: (Omit<Approval, 'cards'> & { cards: Card[] })[];
    } & Turn)
  | { type: 'cards'; cards: Card[] }
  | { type: 'pace'; pace: Pace }
  /** A ticket has nothing in flight and gives up the gate, or asks for it again. */
  | { type: 'yield' | 'reclaim'; epoch: number }
  | { type: 'verdict'; verdict: Verdict }
  /** Ends the run's search: its cards are withdrawn. */
  | { type: 'withdraw' }
  /** For a method with no trials. It lands only over content that is among `replaces`, and so the run's own. */
  | { type: 'adopt'; snapshot: Snapshot; replaces: Hash[]; reason: string }
  /** A blob of the method's own entries, each of which becomes a record. */
  | { type: 'append'; entries: Hash }
  | { type: 'lease'; by: string; ms: number }
  /** A policy that was trained from `parent` under that lease. */
  | { type: 'enter'; fence: number; by: string; policy: Hash; parent: Hash; experience: number }
  | LookRequest
  | { type: 'confirm'; test: TestResult; tested: Look; promote: boolean }
  | { type: 'leave' };

export interface MergeEnvelope {
  run: string;
  /** Rises with each of a run's envelopes. A repeat is dropped. */
  sequence: number;
  requests: MergeRequest[];
}

export type MergeMessage = MergeEnvelope | { order: Order; reply?: (answer: Answer) => void };

export type FamilyEvent =
  | { type: 'leased'; fence: number }
  | { type: 'lease-held'; holder: string }
  | { type: 'entered'; challenger: Head }
  | { type: 'fenced-off'; holder?: string };

export type MergeEvent =
  | FamilyEvent
  | { type: 'joined'; opening: Opening }
  | { type: 'refused'; reason: string }
  /** It may join once that run has left. */
  | { type: 'queued'; behind: string; work: string }
  /** The merge workflow has started afresh and doesn't know the run. */
  | { type: 'unknown' }
  | { type: 'ticket'; ticket: Ticket }
  | { type: 'proceed'; epoch: number }
  | { type: 'audit'; audit: AuditTicket }
  | { type: 'audited'; commit: number; passed: boolean; reverted: string[]; tally: Tally }
  | { type: 'settled'; settlements: Settlement[] }
  | { type: 'committed'; head: Head; cards: number; tally: Tally; isTidying: boolean }
  /** `tested` is absent when `dev` and `stable` are equal; `test` is the recorded answer, if there is one. */
  | { type: 'look'; tested?: Look; test?: TestResult }
  | { type: 'confirmed'; test: TestResult; promoted: boolean };

export interface MergeNotice {
  /** The last envelope that has been dealt with. */
  sequence: number;
  head?: Head;
  /** The run has a trial under way or due. */
  working: boolean;
  auditing?: boolean;
  approvals?: Approval[];
  gate?: GateView;
  events: MergeEvent[];
}

/** Its content exists nowhere else, so it is sent again to a merge workflow that has started afresh. */
export function mustNotBeLost({ type }: MergeRequest): boolean {
  return type === 'adopt' || type === 'append';
}
