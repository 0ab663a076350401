// How many slots the cluster's runs could use. A run queues no more steps than there are slots, so Temporal's backlog can't tell.
import { sumBy } from 'es-toolkit/math';
import { MAX_CONCURRENCY } from '../../core/config/limits';
import { runWorkflowId, type RunRef } from '../../core/names';
import type { StoredStatus } from '../../core/run/stored-status';

/** By run: the slots that it wanted, and when it said so. */
export type Wants = Record<string, { slots: number; at: number }>;

/** A run that is at work writes a progress record several times as often. */
const FORGOTTEN_AFTER_MS = 60_000;

function isRecent({ at }: Wants[string]): boolean {
  return Date.now() - at < FORGOTTEN_AFTER_MS;
}

/** What one control worker has seen of runs' progress. */
export class Demand {
  private readonly runs = new Map<string, Wants[string]>();

  note(run: RunRef, { status, followsFleet, concurrency }: StoredStatus): void {
    const slots = status !== 'running' ? 0 : followsFleet ? MAX_CONCURRENCY : concurrency;
    this.runs.set(runWorkflowId(run), { slots, at: Date.now() });
    for (const [id, want] of this.runs) if (!isRecent(want)) this.runs.delete(id);
  }

  get wants(): Wants {
    return Object.fromEntries(this.runs);
  }
}

/** Each run counts by the latest word of any worker. */
export function slotsWanted(reports: readonly Wants[]): number {
  const words = reports.flatMap((wants) => Object.entries(wants)).filter(([, want]) => isRecent(want));
  const latest = new Map(words.sort(([, a], [, b]) => a.at - b.at));
  return sumBy([...latest.values()], ({ slots }) => slots);
}
