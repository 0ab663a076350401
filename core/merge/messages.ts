// What runs and their library's merge workflow say to each other.
import type { Head, Snapshot } from '../artifacts/artifact';
import type { Look } from '../ledger/records';
import type { Hash } from '../names';
import type { RunSettings, StartPoint } from '../run/spec';
import type { TestResult } from '../statistics/confirmation';
import type { Tally } from '../statistics/tally';
import type { SplitSizes } from '../tasks/task';
import type { Decision } from '../trial/acceptance';
import type { Card, Settlement } from './card';

/** What a run learns on joining its library. */
export interface Opening {
  head: Head;
  startedFrom: Record<string, StartPoint>;
  /** A blob that lists the pages of each split. */
  pages: Hash;
  sizes: SplitSizes;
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
  head: Head;
  cards: Card[];
  /** Cards that must pass their screen on this head first. */
  rescreen: Hash[];
  /** Rival rewrites for a model to merge, best first. */
  rivals: Hash[][];
  /** Absent while there is screening or merging to pay for. */
  candidate?: Candidate;
  /** A winner whose head has moved. It only has to show that it does no harm. */
  rebased?: boolean;
}

export interface Verdict {
  epoch: number;
  decision: Decision;
  /** The fused diff that was tried; absent if no card was left to try. */
  diff?: Hash;
  tally: Tally;
  /** Cards that fell out before the comparison. */
  dropped: Settlement[];
}

export type MergeRequest =
  | { type: 'join'; settings: Pick<RunSettings, 'poolSize'> & { landsUntried: boolean } }
  | { type: 'cards'; cards: Card[] }
  | { type: 'pace'; flush: boolean; paused: boolean }
  | { type: 'verdict'; verdict: Verdict }
  /** Ends the run's search: its cards are withdrawn. */
  | { type: 'withdraw' }
  | { type: 'look' }
  | { type: 'confirm'; test: TestResult; tested: Look; promote: boolean }
  | { type: 'leave' };

export interface MergeEnvelope {
  run: string;
  /** Rises with each of a run's envelopes. A repeat is dropped. */
  sequence: number;
  requests: MergeRequest[];
}

export type MergeEvent =
  | { type: 'joined'; opening: Opening }
  | { type: 'refused'; reason: string }
  /** The merge workflow has started afresh and doesn't know the run. */
  | { type: 'unknown' }
  | { type: 'ticket'; ticket: Ticket }
  | { type: 'settled'; settlements: Settlement[] }
  | { type: 'committed'; head: Head; cards: number; tally: Tally }
  /** `tested` is absent when `dev` and `stable` are equal; `test` is the recorded answer, if there is one. */
  | { type: 'look'; tested?: Look; test?: TestResult }
  | { type: 'confirmed'; test: TestResult; promoted: boolean };

export interface MergeNotice {
  /** The last envelope that has been dealt with. */
  sequence: number;
  head?: Head;
  /** The run has a trial under way or due. */
  working: boolean;
  events: MergeEvent[];
}
