import { NO_COST, NO_USAGE, plus, type Cost, type Usage } from '../../core/budget/usage';
import type { Hash } from '../../core/names';
import type { TraceStep } from '../../core/proposer/trace';
import type { Archive } from '../store/archive';

/** One paid reply. It is written before anything is done with it, and never changes. */
export interface JournalEntry<T> {
  /** The step that paid. */
  payer: string;
  cost: Cost;
  requests: number;
  /** The attempt that made it had taken up the earlier entries from the journal. */
  resumed?: true;
  value: T;
}

export type CallName = 'rollout' | 'proposal' | 'merge' | 'review';

export interface Bill extends Omit<JournalEntry<never>, 'value'> {
  part: string;
  opens?: CallName;
}

export function usageOf({ opens, cost, requests }: Bill): Usage {
  return {
    ...NO_USAGE,
    ...cost,
    requests,
    calls: opens ? 1 : 0,
    rollouts: opens === 'rollout' ? 1 : 0,
    proposals: opens === 'proposal' ? 1 : 0,
  };
}

/** A rollout's last entry: all that the cache needs to answer for it. */
export interface RolloutSummary {
  task: string;
  output: string;
  score: number;
  feedback: string;
  /** The agent itself failed, and `feedback` says how. */
  agentFailed: boolean;
  stages?: Record<string, number>;
  measures?: Record<string, number>;
  trace?: TraceStep[];
  /** How long its last attempt took. */
  ms: number;
  /** The part of that which the agent took. */
  agentMs?: number;
}

/** `id` is a rollout's or a proposal's; `part` names one of its replies. */
export function journalKey(id: Hash, part: string): string {
  return `journal/${id.slice(0, 2)}/${id}.${part}`;
}

export interface StoredSummary extends RolloutSummary {
  /** What each step paid towards it, so that a step which comes back needn't read every turn. */
  bills: Bill[];
}

/** What the agent's own turns cost, which is what it would in production: a judge is left out. */
export function agentCostOf({ bills }: Pick<StoredSummary, 'bills'>): Cost {
  return plus(NO_COST, ...bills.filter(({ part }) => part.startsWith('turn-')).map(({ cost }) => cost));
}

export function agentSecondsOf({ agentMs, ms }: RolloutSummary): number {
  return (agentMs ?? ms) / 1000;
}

export function summaryKey(rollout: Hash): string {
  return journalKey(rollout, 'score');
}

export function readSummary(archive: Archive, rollout: Hash): Promise<StoredSummary | undefined> {
  return archive.read(summaryKey(rollout));
}
