// What a family adds to a run's spec, state and status, and the steps that it has of its own.
import type { Head } from '../../core/artifacts/artifact';
import type { ReceiptFault } from '../../core/ledger/receipts';
import type { Look } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import type { AgentSpec, CommandSpec, StartPoint } from '../../core/run/spec';
import type { DecideConfig } from './config';
import type { Outcome } from './decision';
import type { Check } from './scenario';

/** `train` goes on to a benchmark unless `confirm` is false. */
export type Job = 'decide' | 'evidence' | 'train' | 'benchmark';

export interface DecisionSettings {
  job: Job;
  /** Who asked. For `train`, the trainer. */
  by: string;
  episodes: number;
  /** What the actors and the assessor take for one scenario. */
  callsPerScenario: number;
  attempts: number;
  leaseMs: number;
  /** For `benchmark`. */
  challenger?: Hash;
}

export interface Training {
  policy: Hash;
  /** How many searches it learned from. */
  experience: number;
  /** Stored experience that was left out, by reason. */
  refused: Partial<Record<ReceiptFault | 'false' | 'hidden' | 'repeated', number>>;
  /** The mean reward on scenarios that it was trained on, so it runs high. */
  fit: { scenarios: number; before: number; after: number };
}

/** A decision or an evidence run that is done: blobs with its answer, and with its entry for the ledger. */
export interface Answered {
  answer: Hash;
  entries: Hash;
}

export type DecisionNews = { practised: true } | { training: Training } | { answered: Answered };

export function isOneRequest({ job }: DecisionSettings): boolean {
  return job === 'decide' || job === 'evidence';
}

export type EvidenceCommand = CommandSpec & { workspace?: Hash; arguments?: string };

export interface DecisionSpec extends Pick<
  DecideConfig,
  'simulations' | 'trainingSimulations' | 'receiptSeconds'
> {
  actors: Record<string, AgentSpec>;
  assessor?: AgentSpec;
  commands: Record<string, EvidenceCommand>;
  /** Where its policy comes from. */
  start: StartPoint;
  /** For one decision: a blob with its scenario as a task, and the seed of its noise. */
  task?: Hash;
  noise?: string;
  /** For one run of an evidence command. */
  check?: Check & { artifacts: string[] };
}

export interface DecisionProgress {
  practised?: boolean;
  /** `activeMs` when it last asked for the lease. */
  askedAt?: number;
  waitsFor?: string;
  fence?: number;
  training?: Training;
  challenger?: Head;
  /** A blob with a decision, or with what a command showed. */
  answer?: Hash;
  /** The benchmark's. */
  receipt?: string;
}

/** What a family's ledger records of each decision and each run of an evidence command. */
export type RequestEntry = { run?: string; by: string; receipt: string } & (
  | ({ kind: 'decision'; scenario: string; policy: Hash; answer: Hash } & Omit<Outcome, 'hardFailure'>)
  | { kind: 'evidence'; command: string; arguments: string[]; passed: boolean; answer: Hash }
);

declare module '../../core/run/spec' {
  interface RunSettings {
    decision?: DecisionSettings;
  }
  interface Roles {
    decision?: DecisionSpec;
  }
}

declare module '../../core/run/state' {
  interface RunState {
    decision?: DecisionProgress;
  }
}

declare module '../../core/run/stored-status' {
  interface StoredStatus {
    decision?: Pick<DecisionProgress, 'training' | 'answer' | 'receipt'>;
  }
}

declare module '../../core/method/extensions' {
  interface MethodNames {
    decide: true;
  }
  interface MethodEntries {
    decide: RequestEntry;
  }
  interface PaidSteps {
    answerRequest(input: { policy: Hash }): Answered;
    practise(input: { policy: Hash; from: number; count: number }): void;
    studyExperience(input: { fence: number; page: Hash }): Hash;
    fitPolicy(input: { fence: number; policy: Hash; lessons: Hash[] }): Training;
  }
  interface FreeSteps {
    listExperience(input: object): Hash[];
    certifyBenchmark(input: { tested: Look }): { value: string } | { failure: string };
  }
}
