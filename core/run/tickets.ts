// A run's side of its tickets: taking them up, the oracle's budget, and handing the gate back while it can't work.
import { sum } from 'es-toolkit/math';
import { isAtRest } from '../budget/lease-book';
import { trialPairCount } from '../budget/reserves';
import { settle, touchesAny } from '../merge/card';
import type { AuditTicket, Ticket } from '../merge/messages';
import { EMPTY_TALLY } from '../statistics/tally';
import { FEWEST_PAIRS_TO_ACCEPT } from '../trial/acceptance';
import { addChild, asksOracle } from './children';
import { openingOf, tellMerge, type RunState } from './state';

/** How many pairs the oracle can take next; 0 once its budget is spent. */
function oraclePairs(state: RunState, forAudit = false): number {
  const { tasks, budget } = state.settings.oracle;
  const promised = sum(
    state.children.filter(asksOracle).map(({ assignment }) => 2 * (assignment?.pairs ?? 0)),
  );
  const wanted = Math.min(tasks, 3 * openingOf(state).sizes.validation);
  // An audit leaves enough for the L1 trial that may be under way.
  const kept = forAudit && state.settings.gated.length > 0 ? wanted : 0;
  const pairs = Math.min(wanted, Math.floor((budget - state.oracleCalls - promised) / 2) - kept);
  return pairs >= Math.min(wanted, FEWEST_PAIRS_TO_ACCEPT) ? pairs : 0;
}

/** An L1 candidate can't land without the oracle, so nothing is spent on one that it could never see. */
export function oracleIsSpent(state: RunState): boolean {
  return oraclePairs(state) === 0 && !state.children.some(asksOracle);
}

/** Every ticket gets a verdict, since that is what frees the gate. */
function decline(state: RunState, { epoch, cards = [] }: Partial<Ticket> & Pick<Ticket, 'epoch'>): void {
  const dropped = settle(
    cards,
    'untried',
    state.phase === 'searching' ? "the oracle's budget is spent" : 'the run ended first',
  );
  tellMerge(state, { type: 'verdict', verdict: { epoch, decision: 'unsure', tally: EMPTY_TALLY, dropped } });
}

export function takeTicket(state: RunState, ticket: Ticket): void {
  const isGated = touchesAny(ticket.cards, state.settings.gated);
  const cannotLand =
    ticket.purpose === 'oracle'
      ? oraclePairs(state) === 0
      : ticket.purpose === 'trial' && isGated && oracleIsSpent(state);
  if (state.phase !== 'searching' || cannotLand) return decline(state, ticket);
  const pairs =
    ticket.purpose === 'oracle' ? oraclePairs(state) : trialPairCount(state.settings, openingOf(state).sizes);
  addChild(state, { purpose: 'pool', ticket, pairs });
}

export function takeAudit(state: RunState, audit: AuditTicket): void {
  if (state.phase !== 'searching' || oraclePairs(state, true) === 0) return decline(state, audit);
  addChild(state, { purpose: 'audit', audit, pairs: oraclePairs(state, true) });
}

/**
 * A trial that is paused, or whose steps no worker takes, must not hold other runs up. It is stopped, yields its
 * ticket once nothing is in flight, and goes on only when the merge workflow says so.
 */
export function parkIdleTickets(state: RunState): void {
  for (const child of state.children) {
    const { assignment, lease, parking } = child;
    if (assignment?.purpose !== 'pool' || child.stopped) continue;
    const { epoch } = assignment.ticket;
    const isIdle = state.pauseReason !== undefined || lease.stranded === true;
    if (parking === undefined || parking === 'stopping') child.parking = isIdle ? 'stopping' : undefined;
    if (child.parking === 'stopping' && isAtRest(lease) && lease.lastGrant?.directive === 'pause') {
      child.parking = 'parked';
      tellMerge(state, { type: 'yield', epoch });
    } else if (parking === 'parked' && !isIdle) {
      child.parking = 'reclaiming';
      tellMerge(state, { type: 'reclaim', epoch });
    }
  }
}

export function unpark(state: RunState, epoch: number): void {
  const child = state.children.find(
    ({ assignment }) => assignment?.purpose === 'pool' && assignment.ticket.epoch === epoch,
  );
  if (child === undefined) return;
  delete child.parking;
  // It ranks behind whatever began meanwhile, which may be using the oracle's slots.
  state.children = [...state.children.filter((other) => other !== child), child];
}
