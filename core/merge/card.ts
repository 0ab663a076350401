import type { Head } from '../artifacts/artifact';
import type { Diff } from '../artifacts/diff';
import type { Refusal, RefusalKind } from '../artifacts/rules';
import type { Proposal } from '../artifacts/vetting';
import type { Hash } from '../names';
import type { Effect } from '../statistics/effect';
import type { Tally } from '../statistics/tally';

/** `draft` is a first prompt, and `fold` says in one text what several edits added. */
export type EditKind = 'instruction' | 'examples' | 'draft' | 'fold';

/** A proposed edit as histories carry it. Its content is in the blob that its id names. */
export interface Card {
  id: Hash;
  /** Equal for equal diffs. */
  edit: string;
  kind: EditKind;
  shape: 'adds' | 'rewrites' | 'deletes';
  artifacts: string[];
  /** Hashes of what it writes to. Two cards are rivals if a slot of one begins with a slot of the other. */
  slots: string[];
  breaking: boolean;
  /** The head that it was proposed against or, once it is proven, measured against. */
  base: Head;
  /** The training task that it was written to fix, and all that its proposer saw. */
  task?: number;
  seen: number[];
  /** The id of the card that takes it back; in that card, the id of this one. */
  undo: Hash;
  undoes?: Hash;
  /** Why that one is taken back, if not for earning nothing. */
  fault?: string;
  /** Its effect, as far as that is known. */
  gain: number;
  effect?: Effect;
  /** What the experiment found for the cards that it came with. A card without this needs a trial. */
  proof?: Tally;
  /** The trials that ended unsure with this card in the pool. */
  tries: number;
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
  /** The card that this one takes back. */
  undoes?: Hash;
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
  /** It was committed, earned nothing, and was taken out again. */
  | 'tidied'
  /** The run ended before the card could be tried. */
  | 'untried';

/** What became of a card. Only a committed one is settled again: with its last measurement, or as `tidied`. */
export interface Settlement {
  card: Hash;
  outcome: Outcome;
  reason?: string;
  effect?: Effect;
  /** The age of the head that it made by landing, or by being taken out. */
  age?: number;
}

export function settle(cards: readonly Pick<Card, 'id'>[], outcome: Outcome, reason?: string): Settlement[] {
  return cards.map((card) => ({ card: card.id, outcome, reason }));
}

export function touchesAny(cards: readonly Card[], artifacts: readonly string[]): boolean {
  return cards.some((card) => card.artifacts.some((id) => artifacts.includes(id)));
}

export function areRivals(a: Card, b: Card): boolean {
  return a.slots.some((slot) => b.slots.some((other) => slot.startsWith(other) || other.startsWith(slot)));
}
