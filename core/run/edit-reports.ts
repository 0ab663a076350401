import type { Outcome, Settlement } from '../merge/card';
import type { Hash } from '../names';
import type { RunEvent } from './events';

/** An edit, what became of it, and what it was measured to do on tasks that its proposer never saw. */
export interface EditReport {
  id: Hash;
  artifacts: string[];
  text: string;
  outcome: Outcome;
  /** The change in the mean score, with its 95% interval. Null if it was never measured. */
  effect: number | null;
  interval: [number, number] | null;
  tasks: number;
  /** What it does to each held measure. A cost changes by a share of what the start had. */
  measures?: Record<string, number>;
}

/** Each card's final outcome and latest measurement, in the order in which they were first settled. */
export function lastWords(events: Iterable<RunEvent>): (Settlement & { calls: number })[] {
  const cards = new Map<Hash, Settlement & { calls: number }>();
  for (const event of events) {
    if (event.type !== 'card' && event.type !== 'measured') continue;
    const known = cards.get(event.card);
    if (event.type === 'card') cards.set(event.card, { ...event, effect: event.effect ?? known?.effect });
    else if (known) known.effect = event.effect;
  }
  return [...cards.values()];
}
