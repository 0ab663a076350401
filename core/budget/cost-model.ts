import type { Receipt } from './metering';
import { most, times, zip, type Cost } from './usage';

export type CallKind = 'rollout' | 'proposal';

export interface CallEstimate {
  /** Running means for one call; absent until a call has been made. */
  mean?: Cost & { ms: number };
  /** The most that a single request has had to reserve. */
  peak: Cost;
}

/** What calls have been seen to cost. It sizes batches, leases and reserves. */
export type CostModel = Partial<Record<CallKind, CallEstimate>>;

const WEIGHT_OF_NEWS = 0.15;

export function learn(model: CostModel, kind: CallKind, receipt: Receipt): CostModel {
  const known = model[kind];
  const { usage, freshCalls, freshMs, halt } = receipt;
  if (!known && freshCalls === 0 && halt?.kind !== 'short') return model;

  const peak = most(receipt.peak, known?.peak ?? receipt.peak);
  if (freshCalls === 0) return { ...model, [kind]: { ...known, peak } };
  const seen = {
    ...times({ tokens: usage.tokens, usd: usage.usd }, 1 / Math.max(1, usage.calls)),
    ms: freshMs / freshCalls,
  };
  const mean = known?.mean ? zip(known.mean, seen, (old, now) => old + WEIGHT_OF_NEWS * (now - old)) : seen;
  return { ...model, [kind]: { mean, peak } };
}

/** How long a batch should take for Temporal's few milliseconds per activity not to matter. */
const BATCH_MS = 500;
const MOST_CALLS_IN_BATCH = 64;

export function callsPerBatch(model: CostModel, kind: CallKind): number {
  const ms = model[kind]?.mean?.ms;
  return ms === undefined ? 1 : Math.max(1, Math.min(MOST_CALLS_IN_BATCH, Math.floor(BATCH_MS / ms)));
}
