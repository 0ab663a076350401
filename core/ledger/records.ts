import type { Declaration, Head } from '../artifacts/artifact';
import type { OracleSample } from '../governance/verifier';
import type { MethodEntries } from '../method/extensions';
import type { Hash } from '../names';
import type { TestResult } from '../statistics/confirmation';
import type { Tally } from '../statistics/tally';

/** A run joined, bringing new artifacts, edited files or rows that the library hadn't seen. */
export interface OpenEntry {
  kind: 'open';
  run: string;
  declarations: Record<string, Declaration>;
  /** The content of each artifact's file as it was read, by `sourceKey`. */
  sources: Record<string, Hash>;
  identityColumns: string[];
  /** A blob with the split of every task seen so far. */
  splits: Hash;
  dev: Head;
  stable: Head;
}

/** A pool was proven, by its experiment or by a trial. */
export interface CommitEntry {
  kind: 'commit';
  run: string;
  dev: Head;
  diff: Hash;
  cards: Hash[];
  epoch: number;
  tally: Tally;
  /** It takes out edits that had earned nothing. */
  isTidying?: true;
}

/** A method with no trials has a new best. */
export interface AdoptEntry {
  kind: 'adopt';
  run: string;
  dev: Head;
  reason: string;
}

export interface Look {
  look: number;
  /** The hash of the pair, the test rows and the evaluator: the question that was asked. */
  question: Hash;
  before: Head;
  after: Head;
  /** A blob of its `LookRows`. The first release charged its looks to the library, and stored none. */
  rows?: Hash;
  /** `before` is run by another model, which `after` has to match. */
  isMatch?: true;
}

/** Written before the first test rollout, so that an abandoned look still counts. */
export interface LookEntry extends Look {
  kind: 'look';
  run: string;
  /** For a family: equal for all attempts on one champion with the same hidden scenarios. */
  contest?: string;
  /** A blob with the charges of all test rows, this look's included. */
  charges?: Hash;
}

export interface ConfirmationEntry {
  kind: 'confirmation';
  run: string;
  test: TestResult;
  /** Empty unless the gain was confirmed and promoted. */
  stable: Head;
}

/** A prepared commit was given up. */
export interface AbortEntry {
  kind: 'abort';
  aborted: string;
  reason: string;
}

interface OracleRuling extends OracleSample {
  run: string;
  artifacts: string[];
  diff: Hash;
  tally: Tally;
}

/** The oracle has ruled on a winner that waits to be committed. */
export interface OracleEntry extends OracleRuling {
  kind: 'oracle';
}

export interface AuditEntry extends OracleRuling {
  kind: 'audit';
  commit: number;
  /** The revert, if the audit failed and the commit could be told apart from later ones. */
  dev: Head;
}

interface Ordered {
  by: string;
  reason?: string;
}

export interface ReviewEntry extends Ordered {
  kind: 'review';
  run: string;
  artifacts: string[];
  diff: Hash;
  approved: boolean;
}

export interface PromoteEntry extends Ordered {
  kind: 'promote';
  stable: Head;
  /** For a family: the benchmark that allowed it. */
  proof?: { receipt: string; look: number };
}

export interface RollbackEntry extends Ordered {
  kind: 'rollback';
  stable: Head;
  dev: Head;
}

/** A person has chosen to read the rows of a run's sealed test. They are training rows from here on. */
export interface SpendEntry extends Ordered {
  kind: 'spend';
  run: string;
  rows: number;
  splits: Hash;
}

/** The record's number is the lease's fencing token. */
export interface FamilyLeaseEntry {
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

export type MethodEntry = MethodEntries[keyof MethodEntries] & { run?: string };

/** `dev` and `stable`, where present, hold only the artifacts that moved. */
export type Entry =
  | OpenEntry
  | CommitEntry
  | AdoptEntry
  | LookEntry
  | ConfirmationEntry
  | AbortEntry
  | OracleEntry
  | AuditEntry
  | ReviewEntry
  | PromoteEntry
  | RollbackEntry
  | SpendEntry
  | FamilyLeaseEntry
  | ChallengerEntry
  | MethodEntry;

/** What the workflow fixes before a write, so that every attempt competes for the same place. */
export interface Draft {
  number: number;
  parent: Hash | null;
  operation: string;
  entry: Entry;
}

export interface LedgerRecord extends Draft {
  at: string;
  /** Of all the other fields. */
  hash: Hash;
}
