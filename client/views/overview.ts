import type { Usage } from '../../core/budget/usage';
import type { Curve } from '../../core/run/curve';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import type { Spending } from '../../core/run/stored-status';
import type { PendingChange } from '../library/library-handle';
import type { RunSource } from './sources';

export interface RunRow extends Omit<RunResult, 'artifacts'> {
  /** It is embedded, and no process is working on it. */
  isStranded: boolean;
}

/** A method may add fields of its own. */
export interface RunOverview {
  run: RunRow;
  goal?: string;
  curve: Curve;
  /** What had been spent at some moments, which gives each point of the curve its cost. */
  costs: Pick<Usage, 'calls' | 'tokens' | 'usd'>[];
  spending: Spending;
  pending: PendingChange[];
  /** The method's own account of its search. */
  report?: string;
}

/** What a method changes in the views that all runs have. */
export interface PageRules {
  /** Leaves out what is too large for a list. */
  row?(result: RunResult): Partial<RunRow>;
  overview(spec: RunSpec, result: RunResult): Partial<RunOverview>;
  /** The views of its own that a report holds, each with its query. */
  inReport(source: RunSource): Promise<{ view: string }[]>;
}
