import { clamp } from 'es-toolkit/math';
import { most, zip, type Cost } from './usage';

export const CALL_KINDS = ['rollout', 'proposal'] as const;
export type CallKind = (typeof CALL_KINDS)[number];

export interface CallEstimate {
  /** Running means for one call; absent until a call has been made. */
  mean?: Cost & { ms: number };
  /** The most that a single request has had to reserve. */
  peak: Cost;
}

/** What calls have been seen to cost. It sizes batches, leases and reserves. */
export type CostModel = Partial<Record<CallKind, CallEstimate>>;

const WEIGHT_OF_NEWS = 0.15;

export function learn(model: CostModel, news: CostModel): CostModel {
  const learned = { ...model };
  for (const kind of CALL_KINDS) {
    const [known, seen] = [model[kind], news[kind]];
    if (seen === undefined) continue;
    const mean =
      known?.mean && seen.mean
        ? zip(known.mean, seen.mean, (old, now) => old + WEIGHT_OF_NEWS * (now - old))
        : (seen.mean ?? known?.mean);
    learned[kind] = { mean, peak: most(seen.peak, known?.peak ?? seen.peak) };
  }
  return learned;
}

/** A run aims to dispatch a step no more often than this, however many slots it has: Temporal costs milliseconds for each. */
const MS_BETWEEN_STEPS = 75;
const BATCH_MS = { least: 1000, most: 12_000 };
const MOST_CALLS_IN_BATCH = 128;

function batchMs(concurrency: number): number {
  return clamp(concurrency * MS_BETWEEN_STEPS, BATCH_MS.least, BATCH_MS.most);
}

export function callsPerBatch({ rollout }: CostModel, concurrency: number): number {
  const ms = rollout?.mean?.ms;
  return ms === undefined ? 1 : clamp(Math.round(batchMs(concurrency) / ms), 1, MOST_CALLS_IN_BATCH);
}

/** A shorter step would cost more to dispatch than to run. */
export function fewestCallsInBatch({ rollout }: CostModel, concurrency: number): number {
  return Math.floor(batchMs(concurrency) / 4 / (rollout?.mean?.ms ?? Infinity));
}

export function sliceMs(concurrency: number): number {
  return 1000 + 1.25 * batchMs(concurrency);
}

/** Rough figures for estimates: what a run adds to its artifacts, and the lengths of replies and instructions. */
export const ASSUMED_TOKENS = { growth: 300, answer: 40, proposal: 400, instruction: 250 };
