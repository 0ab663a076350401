// What a run tells its explorer: which artifacts want proposals, how wide to go, and which cards to probe.
import { UNLIMITED } from '../budget/resources';
import { isOnProbation, type Card } from '../merge/card';
import type { Guidance } from '../search/exploration';
import { editOnTask } from '../search/probation';
import { trialsOf } from './holders';
import { takesTurns, type RunState } from './state';
import { oracleIsSpent } from './tickets';

const FEWEST_ECHOES = 8;
const TURNS = { fewestLanes: 3, callsPerLane: 1200, mostUnprobed: 2 };
const MOST_PROBATIONERS = 32;
const MOST_UNPROBED = 12;

/** Cards on probation wait for a second task, and not for a trial. */
export function queuedCards({ search }: RunState): Card[] {
  return search.pending.filter((card) => !isOnProbation(card));
}

export function isMeasuring(state: RunState): boolean {
  return trialsOf(state).some(({ assignment }) => assignment?.purpose === 'measure');
}

/** An artifact whose cards are backed up, or can't land, gets no more proposals. The others go on. */
export function wantedArtifacts(state: RunState): string[] {
  const { settings, merge } = state;
  const queued = queuedCards(state);
  const isBackedUp = (id: string): boolean =>
    merge.working && queued.filter((card) => card.artifacts.includes(id)).length >= settings.backlog;
  const isStuck = (id: string): boolean =>
    merge.approvals.some(({ artifacts }) => artifacts.includes(id)) ||
    (settings.gated.includes(id) && oracleIsSpent(state));
  // A proposer may answer for another artifact than it was asked about.
  if (merge.working && queued.length >= settings.backlog * settings.editable.length) return [];
  // The proposer is repeating what the pool already has, so exploring pays again only on a new head.
  if (queued.length > 0 && state.search.echoes >= Math.max(FEWEST_ECHOES, 0.75 * settings.concurrency))
    return [];
  if (merge.working && takesTurns(state)) return [];
  // The head seems to have reached the target.
  if (isMeasuring(state)) return [];
  return settings.editable.filter((id) => !isBackedUp(id) && !isStuck(id));
}

export function guidanceFor(state: RunState, hold: boolean, editable: string[]): Guidance {
  const { settings, search } = state;
  const calls = settings.budget.calls ?? UNLIMITED;
  const fewLanes = Math.max(TURNS.fewestLanes, Math.floor(calls / TURNS.callsPerLane));
  const concurrency = Math.min(settings.concurrency, takesTurns(state) ? fewLanes : Infinity);
  const waiting = search.pending.filter(isOnProbation);
  return {
    head: state.head,
    hold,
    editable,
    refused: search.refused,
    concurrency,
    // All lanes' episodes together stay a small part of the budget, since they don't see each other's cards.
    episodeCalls: takesTurns(state) ? 1 : Math.ceil(calls / 10 / concurrency),
    blocked: [
      ...search.closedEdits,
      ...queuedCards(state).map(({ edit }) => edit),
      ...waiting.map(editOnTask),
    ],
    mostUnprobed: takesTurns(state) ? TURNS.mostUnprobed : MOST_UNPROBED,
    probationers: waiting.slice(-MOST_PROBATIONERS).map(({ id, edit, task }) => ({ id, edit, task })),
  };
}
