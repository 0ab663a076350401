import type { Hash } from '../names';
import { isOnProbation, settle, type Card, type Settlement } from './card';
import type { PoolPace } from './pace';

/** One run's cards for one set of artifacts. It has at most one trial at a time. */
export interface Pool {
  /** Cards that no trial has yet been unsure about. */
  fresh: Card[];
  /** Re-filed cards, which are tried again only in the company of fresh ones. */
  unsure: Card[];
  /** Halves of rejected pools, each tried by itself. */
  halves: Card[][];
  /** Each is tried once, in bulk, and waits for a second task before and after that. */
  probation: Card[];
}

const MOST_CARDS_IN_TRIAL = 24;
const MOST_TRIES = 3;
const MOST_DOUBTED = 40;

export function emptyPool(): Pool {
  return { fresh: [], unsure: [], halves: [], probation: [] };
}

export function poolKey(card: Card): string {
  return card.artifacts.join('+');
}

export function cardsIn(pool: Pool): Card[] {
  return [...pool.fresh, ...pool.unsure, ...pool.halves.flat(), ...pool.probation];
}

/** Ahead of those that came later. */
export function refile(pool: Pool, cards: readonly Card[]): void {
  const queued = cards.filter((card) => !isOnProbation(card));
  pool.probation.unshift(...cards.filter(isOnProbation));
  pool.fresh.unshift(...queued.filter((card) => card.tries === 0));
  pool.unsure.unshift(...queued.filter((card) => card.tries > 0));
}

export function second(pool: Pool, ids: readonly Hash[]): void {
  const seconded = pool.probation.filter(({ id }) => ids.includes(id));
  pool.probation = pool.probation.filter((card) => !seconded.includes(card));
  pool.fresh.push(...seconded.map((card): Card => ({ ...card, standing: 'seconded', tries: 0 })));
}

type Terms = PoolPace & { poolSize: number };

function isQueueReady(pool: Pool, { poolSize, flush, gathering }: Terms): boolean {
  return pool.fresh.length >= (flush ? 1 : gathering ? Infinity : poolSize);
}

export function isReady(pool: Pool, terms: Terms): boolean {
  const untried = pool.probation.filter((card) => card.tries === 0).length;
  return pool.halves.length > 0 || isQueueReady(pool, terms) || untried >= terms.bulkAt;
}

/** Removes the cards for the next trial. */
export function takeCards(pool: Pool, terms: Terms): Card[] {
  const half = pool.halves.shift();
  if (half) return half;
  const room = Math.max(terms.poolSize, MOST_CARDS_IN_TRIAL);
  if (isQueueReady(pool, terms)) {
    const fresh = pool.fresh.splice(0, room);
    return [...fresh, ...pool.unsure.splice(0, room - fresh.length)];
  }
  const bulk = pool.probation
    .filter((card) => card.tries === 0)
    .slice(0, terms.bulkAt < room ? undefined : room);
  pool.probation = pool.probation.filter((card) => !bulk.includes(card));
  return bulk;
}

/** A bulk trial that fails is not halved: a second task finds the good cards in it for far fewer calls. */
export function refileDoubted(pool: Pool, cards: readonly Card[]): Settlement[] {
  refile(
    pool,
    cards.filter((card) => !isOnProbation(card)),
  );
  pool.probation.push(...cards.filter(isOnProbation).map((card) => ({ ...card, tries: card.tries + 1 })));
  const given = pool.probation.filter((card) => card.tries > 0).slice(0, -MOST_DOUBTED);
  pool.probation = pool.probation.filter((card) => !given.includes(card));
  return settle(given, 'unsure', 'it fixed no task but its own, and its pool showed no gain');
}

/** One harmful card may have sunk good ones, so a rejected pool is split until single cards answer for it. */
export function splitRejected(pool: Pool, cards: readonly Card[]): Settlement[] {
  if (cards.length < 2) return settle(cards, 'rejected', 'it lost its trial');
  const middle = Math.ceil(cards.length / 2);
  pool.halves.unshift(cards.slice(0, middle), cards.slice(middle));
  return [];
}

/** Winners that no longer fit the head as one pool. It counts as a try, so that they can't go round for ever. */
export function refileOvertaken(pool: Pool, cards: readonly Card[], reason: string): Settlement[] {
  const tried = cards.map((card) => ({ ...card, tries: card.tries + 1 }));
  pool.fresh.unshift(...tried.filter((card) => card.tries < MOST_TRIES));
  return settle(
    tried.filter((card) => card.tries >= MOST_TRIES),
    'conflict',
    reason,
  );
}

export function refileUnsure(pool: Pool, cards: readonly Card[]): Settlement[] {
  const tried = cards.map((card) => ({ ...card, tries: card.tries + 1 }));
  pool.unsure.push(...tried.filter((card) => card.tries < MOST_TRIES));
  return settle(
    tried.filter((card) => card.tries >= MOST_TRIES),
    'unsure',
    `${MOST_TRIES} trials showed neither gain nor harm`,
  );
}
