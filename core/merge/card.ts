import type { Head } from '../artifacts/artifact';
import type { Diff } from '../artifacts/diff';
import type { Proposal, Refusal, RefusalKind } from '../artifacts/vetting';
import type { Hash } from '../names';

/** An evidence card as histories carry it. Its content is in the blob that its id names. */
export interface Card {
  id: Hash;
  /** Equal for equal diffs. */
  edit: string;
  artifacts: string[];
  breaking: boolean;
  /** The head that it was proposed against. */
  base: Head;
  /** The training task that prompted it. */
  task: number;
  /** Its mean gain in the screen. */
  gain: number;
  /** The trials that ended unsure with this card in the pool. */
  tries: number;
  /** An L1 card is screened in its trial, behind the gate. */
  unscreened?: boolean;
  /** A noisy agent's card is on probation until it has fixed a second task. */
  standing?: 'probation' | 'seconded';
}

export function isOnProbation({ standing }: Card): boolean {
  return standing === 'probation';
}

/** The standing that all of a pool's cards share, if there is one. */
export function standingOf(cards: readonly Card[]): Card['standing'] {
  return cards.every(({ standing }) => standing === cards[0]?.standing) ? cards[0]?.standing : undefined;
}

/** The stored side of a card, refused or not. */
export interface CardRecord {
  run: string;
  /** The id of the proposal in the journal. */
  proposalId: Hash;
  base: Head;
  taskIds: string[];
  proposal: Proposal;
  result: Diff | Refusal;
}

export type Outcome =
  | RefusalKind
  | 'duplicate'
  | 'screened-out'
  | 'stale'
  | 'conflict'
  | 'rejected'
  | 'buggy'
  | 'vetoed'
  | 'oracle-rejected'
  | 'declined'
  | 'unsure'
  | 'committed'
  /** The run ended before the card could be tried. */
  | 'untried';

/** The one and final word on a card. */
export interface Settlement {
  card: Hash;
  outcome: Outcome;
  reason?: string;
}

export function settle(cards: readonly Pick<Card, 'id'>[], outcome: Outcome, reason?: string): Settlement[] {
  return cards.map((card) => ({ card: card.id, outcome, reason }));
}

export function touchesAny(cards: readonly Card[], artifacts: readonly string[]): boolean {
  return cards.some((card) => card.artifacts.some((id) => artifacts.includes(id)));
}
