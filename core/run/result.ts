import type { Usage } from '../budget/usage';
import type { Budget } from '../config/schema';
import type { Outcome } from '../merge/card';
import type { GateView } from '../merge/gate';
import type { TestResult } from '../statistics/confirmation';
import type { Tally } from '../statistics/tally';
import type { SplitSizes } from '../tasks/task';
import type { EditReport } from './edit-reports';
import type { FrontPoint } from './front';
import type { RunSpec, StartPoint } from './spec';
import type { StoredStatus } from './stored-status';

/** A run as it stands: what `run --json` and `status --json` print. Each method adds its own fields. */
export interface RunResult extends Pick<
  StoredStatus,
  'status' | 'phase' | 'pauseReason' | 'stopReason' | 'error' | 'verdict'
> {
  id: string;
  name: string;
  method: RunSpec['method'];
  library: string;
  /** The agent, if it is a model. */
  model?: string;
  createdAt: string;
  /** The `dev` snapshot that was tested, or the current one. `changed` is against this run's start. */
  artifacts: Record<string, { version: number; rendered: string; changed: boolean }>;
  /** Null unless the sealed test has run. */
  test: TestResult | null;
  /** What the sealed test can confirm, if the budget covers it. */
  reach?: RunSpec['reach'];
  /** Whether `stable` is now the tested snapshot. */
  promoted: boolean;
  /** The search's own latest score. The search chose by it, so it runs high; only `test` is unbiased. */
  score?: StoredStatus['score'];
  startedFrom?: Record<string, StartPoint>;
  tasks?: SplitSizes;
  usage: Usage;
  budget: Budget;
  concurrency: number;
  /** Pauses excluded. */
  elapsedSeconds: number;
  outcomes: Partial<Record<Outcome, number>>;
  /** Once a search for edits has ended: the edits that it kept, and then those that it measured and dropped. */
  edits?: EditReport[];
  /** Where measures are held: the result, and what else could be had for more or less of them. */
  front?: FrontPoint[];
  /** The library's L1 gate: whose candidate is being evaluated, and who waits. */
  gate: GateView;
  /** This run's changes that wait for `approve` or `reject`. */
  approvals: { id: string; artifacts: string[]; tally: Tally }[];
  oracle: { calls: number; budget: number };
  warnings: string[];
}
