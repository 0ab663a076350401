// What a family adds to a run's spec, state and status, and the steps that it has of its own.
import type { Head } from '../../core/artifacts/artifact';
import type { Look } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import type { AgentSpec, CommandSpec, StartPoint } from '../../core/run/spec';
import type { DecideConfig } from './config';
import type { RequestEntry } from './entries';
import type { Answered, DecisionSettings, Training } from './jobs';
import type { Check } from './scenario';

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
