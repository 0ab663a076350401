import type { Head } from '../artifacts/artifact';
import { own, pick } from '../collections';
import type { LibraryState } from '../ledger/library';
import type { Hash } from '../names';
import type { Tally } from '../statistics/tally';
import { settle, type Card, type Settlement } from './card';
import type { MergeEvent, MergeNotice, Opening, Ticket, Verdict } from './messages';
import { cardsIn, emptyPool, isReady, poolKey, refileUnsure, splitRejected, type Pool } from './pool';

/** A run, as its library's merge workflow knows it. */
export interface Member {
  run: string;
  sequence: number;
  opening: Opening;
  poolSize: number;
  /** Its winners land on a head that has moved without a no-harm trial. */
  landsUntried: boolean;
  flush: boolean;
  paused: boolean;
  pools: Record<string, Pool>;
  /** The ticket that is out for each pool. */
  tickets: Record<string, Ticket>;
  events: MergeEvent[];
  lastNotice?: Omit<MergeNotice, 'events'>;
}

/** A pool that won its trial and waits to be committed. */
export interface Winner {
  run: string;
  pool: string;
  epoch: number;
  /** The head that it last passed on. */
  head: Head;
  cards: Card[];
  diff: Hash;
  tally: Tally;
}

export interface MergeState {
  library: LibraryState;
  members: Member[];
  /** Committed in this order, so that a rebased winner can't be overtaken again and again. */
  winners: Winner[];
  epoch: number;
}

export function memberOf(state: MergeState, run: string): Member | undefined {
  return state.members.find((member) => member.run === run);
}

/** The part of `dev` that a member declared. */
export function headFor(state: MergeState, member: Member): Head {
  return pick(state.library.dev, Object.keys(member.opening.head));
}

export function poolOf(member: Member, key: string): Pool {
  const pool = own(member.pools, key) ?? emptyPool();
  member.pools[key] = pool;
  return pool;
}

export function fileCards(member: Member, cards: readonly Card[]): void {
  for (const card of cards) poolOf(member, poolKey(card)).fresh.push(card);
}

export function announce(member: Member, settlements: Settlement[]): void {
  if (settlements.length > 0) member.events.push({ type: 'settled', settlements });
}

export function issueTicket(
  state: MergeState,
  member: Member,
  pool: string,
  terms: Omit<Ticket, 'epoch'>,
): void {
  const ticket = { ...terms, epoch: ++state.epoch };
  member.tickets[pool] = ticket;
  member.events.push({ type: 'ticket', ticket });
}

/** The pools that could have a trial now. */
export function readyPools(state: MergeState, member: Member): string[] {
  const isBusy = (key: string): boolean =>
    own(member.tickets, key) !== undefined ||
    state.winners.some((winner) => winner.run === member.run && winner.pool === key);
  return Object.entries(member.pools)
    .filter(([key, pool]) => !isBusy(key) && isReady(pool, member.poolSize, member.flush))
    .map(([key]) => key);
}

export function takeTicket(member: Member, pool: string): Ticket | undefined {
  const ticket = own(member.tickets, pool);
  Reflect.deleteProperty(member.tickets, pool);
  return ticket;
}

/** A verdict whose epoch names no ticket that is out came late, and changes nothing. */
export function receiveVerdict(state: MergeState, member: Member, verdict: Verdict): void {
  const key = Object.keys(member.tickets).find((pool) => member.tickets[pool]?.epoch === verdict.epoch);
  const ticket = key === undefined ? undefined : takeTicket(member, key);
  if (key === undefined || ticket === undefined) return;

  const cards = ticket.cards.filter((card) => !verdict.dropped.some((dropped) => dropped.card === card.id));
  announce(member, verdict.dropped);
  const earlier = state.winners.find((winner) => winner.run === member.run && winner.pool === key);

  if (verdict.decision === 'accept' && verdict.diff !== undefined) {
    const { epoch, diff, tally } = verdict;
    if (earlier) earlier.head = ticket.head;
    else state.winners.push({ run: member.run, pool: key, epoch, head: ticket.head, cards, diff, tally });
    return;
  }
  state.winners = state.winners.filter((winner) => winner !== earlier);
  const sortOut = verdict.decision === 'reject' ? splitRejected : refileUnsure;
  announce(member, sortOut(poolOf(member, key), cards));
}

/** Takes back all of a member's cards, wherever they are. */
export function withdraw(state: MergeState, member: Member): void {
  const winners = state.winners.filter((winner) => winner.run === member.run);
  const cards = [
    ...Object.values(member.pools).flatMap(cardsIn),
    ...Object.values(member.tickets).flatMap((ticket) => (ticket.rebased ? [] : ticket.cards)),
    ...winners.flatMap((winner) => winner.cards),
  ];
  announce(member, [
    ...settle(
      cards.filter((card) => card.tries > 0),
      'unsure',
      'its trials showed neither gain nor harm',
    ),
    ...settle(
      cards.filter((card) => card.tries === 0),
      'untried',
      'the run ended first',
    ),
  ]);
  member.pools = {};
  member.tickets = {};
  state.winners = state.winners.filter((winner) => !winners.includes(winner));
}

export function noticeFor(state: MergeState, member: Member): Omit<MergeNotice, 'events'> {
  const working =
    Object.keys(member.tickets).length > 0 ||
    state.winners.some((winner) => winner.run === member.run) ||
    readyPools(state, member).length > 0;
  return { sequence: member.sequence, head: headFor(state, member), working };
}
