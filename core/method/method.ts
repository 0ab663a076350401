// What a method gives the engine. All but `search` may be left out, and the run then behaves as descent's does.
import type { z } from 'zod';
import type { Contents, Head } from '../artifacts/artifact';
import type { Config } from '../config/schema';
import type { Entry } from '../ledger/records';
import type { Card, Settlement } from '../merge/card';
import type { FamilyEvent, LookRequest } from '../merge/messages';
import type { Hash } from '../names';
import type { Curve } from '../run/curve';
import type { RunEvent } from '../run/events';
import type { RunResult } from '../run/result';
import type {
  AgentSpec,
  Budgeting,
  HookSpec,
  ModelSpec,
  Roles,
  RunSettings,
  RunSpec,
  StartPoint,
} from '../run/spec';
import type { RunState } from '../run/state';
import type { ProgressRecord, StoredStatus } from '../run/stored-status';
import type { Aftermath, Search } from '../search/search';
import type { Effect } from '../statistics/effect';
import type { Split } from '../tasks/task';
import type { Ask } from './extensions';

export interface Method<State = unknown> {
  /** True if it has left a checkpoint for a successor, and false if it has ended. */
  search(search: Search<State>, start: SearchStart<State>): Promise<boolean>;
  /** Its search commits edits through the merge workflow, as the run's guidance says. Default: true. */
  commitsEdits?: boolean;
  config?: ConfigRules;
  roles?: RoleRules;
  steering?: Steering;
  summary?: Summary;
  /** Drops the cards of an L1 pool that are unlikely to help, ahead of its trial. */
  sift?(search: Search<State>, head: Head, cards: readonly Card[]): Promise<Sifted>;
  /** For `ratchet explain`: what each part of the head is worth. A card of `removals` takes one part out. */
  explain?(
    search: Search<State>,
    head: Head,
    removals: readonly Card[],
  ): Promise<Record<Hash, Effect | undefined>>;
}

export interface SearchStart<State> {
  /** From the last checkpoint, or from the method's own steering. */
  state?: State;
  /** Set if the run has started again from the store. */
  aftermath?: Aftermath;
  /** With `mode: rounds`. */
  barrier: boolean;
}

export interface Sifted {
  dropped: Settlement[];
  effects: Record<Hash, Effect | undefined>;
}

/** Those of `fields` that the user wrote are refused, if the condition holds. */
export type FieldRefusal = [fields: string[], applies: boolean, message: string];

export interface ConfigRules {
  /** Its own top-level keys, which every other method refuses. */
  shape?: z.ZodRawShape;
  /** The shared keys that it reads. Default: `USUAL_KEYS`. */
  reads?: SharedKey[];
  /** The keys that must be written. Default: data, artifacts and agent. */
  needs?(config: Config): string[];
  /** `fields` are the dotted names of all that the user wrote. */
  refusals?(config: Config, fields: string[]): FieldRefusal[];
  withDefaults?(config: Config, fields: string[]): Config;
  /** For an artifact that has no file. Default: `txt`. */
  extension?: string;
  /** `stable` moves only on the receipt of a benchmark, and the test tasks are never shown. */
  needsProof?: true;
  /** `data.path` is no file of rows, so the run is named after its folder. */
  hasOwnData?: boolean;
}

export type SharedKey =
  | 'agent'
  | 'scorer'
  | 'artifacts'
  | 'proposer'
  | 'goal'
  | 'stop'
  | 'objectives'
  | 'match'
  | 'oracle'
  | 'parallel'
  | 'search'
  | 'policies'
  | 'mode';

export interface RoleRules {
  /** The models and hooks that it calls besides the shared roles. None, for a run of another method. */
  callees?(roles: Roles): [role: string, callee: ModelSpec | HookSpec | undefined][];
  /** The agent for these contents, if it isn't the run's own. */
  agentFor?(spec: RunSpec, contents: Contents): AgentSpec | undefined;
  /** For `ratchet validate`: its calls by role, given the tokens in an artifact and in a task. */
  estimate?(
    settings: RunSettings,
    tokens: { artifact: number; task: number },
  ): { calls?: number; shapes: Record<string, CallShape> };
}

/** A role's share of the calls, and the tokens in each. */
export interface CallShape {
  share: number;
  input: number;
  output: number;
}

/** The run's side of a method. It runs in the run's workflow, and may change the run's state. */
export interface Steering {
  budgeting?(settings: RunSettings): Budgeting;
  /** Default: training and validation, and test if the run confirms. */
  neededSplits?(settings: RunSettings): Split[] | undefined;
  /** The run brings no artifact into its library. */
  isReadOnly?(settings: RunSettings): boolean;
  /** What it does that only one run of a library may do at a time. */
  exclusiveWork?(settings: RunSettings): string | undefined;
  startedFrom?(spec: RunSpec): StartPoint | undefined;
  /** Takes its progress from the last stored status, when the run starts again. */
  restore?(state: RunState, status: StoredStatus): void;
  skipsSearch?(settings: RunSettings): boolean;
  prepare?(state: RunState, ask: Ask): Promise<void>;
  /** Runs whenever something has happened during the search. It starts the search, and stops the run. */
  steer?(state: RunState): void;
  /** What its search has told. */
  receive?(state: RunState, news: unknown): void;
  hearFromLibrary?(state: RunState, event: FamilyEvent): void;
  /** What the sealed test compares, and on how many tasks, if not `stable` and `dev` on all that it can pay for. */
  look?(state: RunState): Pick<LookRequest, 'pair' | 'challenge'>;
  testPairs?(state: RunState): number;
  /** After the sealed test. It may start its search once more, on what `finalCalls` has kept. */
  recheck?(state: RunState): void;
  conclude?(state: RunState, ask: Ask): void | Promise<void>;
  /** Its own fields of the status, and the head if that is not `dev`. */
  status?(state: RunState): Partial<StoredStatus>;
}

export interface BlobReader {
  text(blob: Hash): Promise<string>;
  value<T>(blob: Hash): Promise<T>;
}

/** What people see of a run. Each part replaces the usual one, unless it returns undefined. */
export interface Summary {
  /** Its own fields of the result. */
  result?(blobs: BlobReader, spec: RunSpec, stored: StoredStatus): Promise<Partial<RunResult>>;
  /** In place of the warnings of a budget that ran out. */
  warnings?(
    spec: RunSpec,
    stored: StoredStatus,
    usual: { fewProposals?: string; untested?: string },
  ): (string | false | undefined)[];
  headline?(result: RunResult): string | undefined;
  /** `changed` is the usual first row. */
  rows?(result: RunResult, changed: string[]): (string[] | undefined)[];
  /** Lines above the summary, and above a terminal's status line. */
  drawing?(result: RunResult, mostLines: number): string[];
  /** The end of the status line. */
  counters?(result: RunResult): (string | undefined)[];
  whyStopped?(result: RunResult, usual: string): string | false;
  nextStep?(result: RunResult): string | false;
  /** `isLive` if the reader has the drawing. */
  describeEvent?(event: RunEvent, isLive: boolean): string | undefined;
  /** Undefined for an entry that is not its own. */
  describeEntry?(entry: Entry): string | undefined;
  /** An entry that a page of its own shows, and the list of a library's records leaves out. */
  hidesEntry?(entry: Entry): boolean;
  curve?(records: readonly ProgressRecord[]): Curve;
}
