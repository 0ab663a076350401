// A noisy trial can hardly tell an edit that helps from one that only memorises its own task. A second task can,
// so a noisy agent's cards wait on probation and are tried, several at once, on tasks that fail later.
import type { Card } from '../merge/card';

export type Probationer = Pick<Card, 'id' | 'edit' | 'task'>;

/** How many failures each edit has been tried on. */
export type Probes = Record<string, number>;

/** More at once would let harmful edits mask a good one. */
const MOST_IN_PROBE = 8;
const FEW_PROBES = 12;
export const MOST_PROBES = 32;

/** The least tried. Each is counted at once, so that lanes which choose at the same moment spread out. */
export function takeProbationers(waiting: readonly Probationer[], probes: Probes): Probationer[] {
  const probesOf = ({ edit }: Probationer): number => probes[edit] ?? 0;
  const chosen = waiting
    .filter((card) => probesOf(card) < MOST_PROBES)
    .sort((a, b) => probesOf(a) - probesOf(b))
    .slice(0, MOST_IN_PROBE);
  countProbes(
    probes,
    chosen.map(({ edit }) => edit),
    1,
  );
  return chosen;
}

export function countUnprobed(waiting: readonly Probationer[], probes: Probes): number {
  return waiting.filter(({ edit }) => (probes[edit] ?? 0) < FEW_PROBES).length;
}

export function countProbes(probes: Probes, edits: readonly string[], change: number): void {
  for (const edit of edits) probes[edit] = Math.max(0, (probes[edit] ?? 0) + change);
}

/** An edit on probation is a duplicate only on its own task. On another, its screen can second it. */
export function editOnTask({ edit, task }: Probationer): string {
  return `${edit}@${task}`;
}
