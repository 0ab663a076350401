// The contract between a workflow that leases budget and the activity that spends it.
import type { CallKind, CostModel } from './cost-model';
import type { Spend } from './resources';
import type { Cost, Usage } from './usage';

export interface Terms {
  /** Names the step. Journal entries that bear it are this step's spending; any others are cache hits. */
  payer: string;
  /** The most that the step may have spent in all, over every dispatch and attempt. */
  allowance: Spend;
  /** Whether the budget needs hooks to report tokens and dollars. */
  metered: Record<keyof Cost, boolean>;
  /** What to reserve for a hook that declares no maximum. A kind that has yet to show its price is absent. */
  hookReserves: Partial<Record<CallKind, Cost>>;
  /** The kind of call that the allowance was sized for. */
  kind: CallKind;
  /** The step hands its slot back between calls after this long, so that a pause or a trial never waits long. */
  sliceMs: number;
}

/** Why a step returned before its end. Dispatching it again replays its journal and goes on. */
export type Halt =
  | { kind: 'yield' }
  | { kind: 'short'; needs: Spend; of: CallKind }
  | { kind: 'outage'; reason: string; retryAfterMs?: number }
  | { kind: 'pause'; reason: string }
  | { kind: 'fail'; reason: string };

export interface Receipt {
  /** The step's whole spending so far, as its journal has it. */
  usage: Usage;
  /** This dispatch's requests that got no reply, which no journal holds. */
  failedRequests: number;

  /** It got a reply that was more than another try at an earlier one. */
  advanced: boolean;
  /** What each kind of call was seen to cost. */
  costs: CostModel;
  halt?: Halt;
}

export interface Paid<T> extends Receipt {
  /** Partial if the step halted. */
  value: T;
}
