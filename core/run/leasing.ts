import { divide, isOutOfBudget, type Claimant, type Directive, type Grant } from '../budget/lease-book';
import {
  callsPerPair,
  limitsOf,
  msPerCall,
  reserveFor,
  reserveForRecheck,
  testTaskCount,
  trialPairCount,
  type Reserve,
} from '../budget/reserves';
import { meteredBy, NOTHING, resourcesOf, UNLIMITED } from '../budget/resources';
import { minus, plus } from '../budget/usage';
import { MAX_CONCURRENCY } from '../config/limits';
import { required } from '../errors';
import { SHARED_ROLLOUT_QUEUE } from '../names';
import { asksOracle, trialsOf } from './children';
import { triesEveryCommit } from './spec';
import { openingOf, totalUsage, type Child, type RunState } from './state';
import { isAborted } from './transitions';

const MOST_FOR_TEST = 0.5;
const MOST_FOR_LAST_TRIAL = 0.2;
const MOST_FOR_LANDING = 0.12;
const PAIRS_KEPT_FOR_REBASE = 16;
/** What a search is told to expect until its calls have shown their price. */
const NOMINAL_CALLS = 4000;
/** A step that is stopped still finishes its call and reports. */
const WIND_DOWN_MS = 500;

/** What a child must leave untouched: the cost of the sealed test, of landing an L1 winner, and for a search of its last trial. */
function reserveAgainst(state: RunState, child: Pick<Child, 'assignment'>): Reserve {
  const { settings, costs } = state;
  const purpose = child.assignment?.purpose;
  if (purpose === 'confirm' || purpose === 'evaluate' || purpose === 'explain' || purpose === 'recheck')
    return { ...NOTHING, ms: 0 };
  const { finalCalls, isTestWhole } = settings.budgeting ?? {};
  if (finalCalls !== undefined) return reserveForRecheck(finalCalls, settings, costs);

  const { sizes } = openingOf(state);
  const calls = callsPerPair(settings) * testTaskCount(settings, sizes);
  const test = reserveFor(calls, MOST_FOR_TEST, settings, costs);
  // Half of a match's test is run by the first model, at its price.
  const dearer = (1 + (settings.match?.dearer ?? 1)) / 2;
  test.usd = Math.min(test.usd * dearer, MOST_FOR_TEST * (settings.budget.usd ?? 0));
  if (isTestWhole) return { ...test, calls };
  const ticket = child.assignment?.purpose === 'pool' ? child.assignment.ticket.purpose : undefined;
  if (ticket === 'rebase') return test;
  // An L1 winner waits for the oracle and perhaps for a person, and the head may well move meanwhile.
  const isGated = settings.gated.length > 0;
  const forPairs = (pairs: number, isNeeded = isGated): Reserve =>
    reserveFor(isNeeded ? 2 * pairs : 0, MOST_FOR_LANDING, settings, costs);
  const rebasing = plus(
    test,
    forPairs(Math.min(PAIRS_KEPT_FOR_REBASE, 3 * sizes.validation), isGated || state.search.isOvertaken),
  );
  if (ticket === 'oracle') return rebasing;
  const landing = plus(rebasing, forPairs(Math.min(settings.oracle.tasks, 3 * sizes.validation)));
  if (purpose !== undefined || !(isGated || triesEveryCommit(settings))) return landing;
  return plus(landing, reserveFor(2 * trialPairCount(settings, sizes), MOST_FOR_LAST_TRIAL, settings, costs));
}

/** The calls that the tightest of the run's limits leaves its search, at the prices seen so far. */
export function callsLeftForSearch(state: RunState): number {
  const { budget, concurrency } = state.settings;
  const { rollout, proposal } = state.costs;
  const [usage, reserve] = [totalUsage(state), reserveAgainst(state, {})];
  const priced = (['tokens', 'usd'] as const).map((key) => {
    if (budget[key] === undefined) return Infinity;
    // A request is sent only if its maximum can be paid.
    const left =
      budget[key] - usage[key] - reserve[key] - Math.max(rollout?.peak[key] ?? 0, proposal?.peak[key] ?? 0);
    return rollout?.mean
      ? left / Math.max(rollout.mean[key], usage[key] / Math.max(1, usage.calls), 1e-12)
      : NOMINAL_CALLS;
  });
  const timed =
    budget.minutes === undefined ? Infinity : (msLeftFor(state, {}) * concurrency) / msPerCall(state.costs);
  const counted = (budget.calls ?? UNLIMITED) - usage.calls - reserve.calls;
  return Math.max(0, Math.floor(Math.min(counted, timed, ...priced)));
}

export function isOutOfTime(state: RunState, child: Pick<Child, 'assignment'>): boolean {
  const limit = (state.settings.budget.minutes ?? UNLIMITED) * 60_000;
  const lastCall = Math.min(limit / 10, (state.costs.rollout?.mean?.ms ?? 0) + WIND_DOWN_MS);
  return msLeftFor(state, child) <= lastCall;
}

function msLeftFor(state: RunState, child: Pick<Child, 'assignment'>): number {
  return (
    (state.settings.budget.minutes ?? UNLIMITED) * 60_000 - state.activeMs - reserveAgainst(state, child).ms
  );
}

function isParked({ parking }: Child): boolean {
  return parking === 'parked' || parking === 'reclaiming';
}

/** Trials outrank exploration, and earlier trials later ones. */
function byRank(state: RunState): Child[] {
  return [...trialsOf(state), ...state.children.filter(({ assignment }) => assignment === undefined)];
}

/** A trial that can't go on decides on the pairs that it has, so that they aren't wasted. */
export function stopSpentTrials(state: RunState): void {
  const first = trialsOf(state).find((trial) => !isParked(trial));
  for (const trial of trialsOf(state)) {
    // A later trial may only be waiting for what an earlier one holds.
    trial.stopped ||= isOutOfTime(state, trial) || (trial === first && isOutOfBudget(trial.lease));
  }
}

function directiveFor(state: RunState, child: Child): Directive {
  if (isAborted(state)) return 'cancel';
  if (child.stopped)
    return state.settings.budgeting?.hasLongCalls && msLeftFor(state, child) <= 0 ? 'cancel' : 'stop';
  return state.pauseReason === undefined && child.parking === undefined ? 'run' : 'pause';
}

export function followFleet(state: RunState, slots: number): void {
  if (slots === 0 || state.rolloutQueue !== SHARED_ROLLOUT_QUEUE) return;
  state.fleetSlots = slots;
  if (state.settings.followsFleet) state.settings.concurrency = Math.min(slots, MAX_CONCURRENCY);
}

/** Divides the budget and slots again, and returns the children that must be told. */
export function grantLeases(state: RunState): { child: Child; grant: Grant }[] {
  const { budget } = state.settings;
  // No run queues more steps than there are slots, so the queue gives each run that wants them all an equal share.
  const concurrency = Math.min(state.settings.concurrency, state.fleetSlots ?? Infinity);
  const metered = meteredBy(budget);
  const children = byRank(state);
  // The oracle has its own limit, and serves one child at a time.
  const atOracle = children.find((child) => asksOracle(child) && !isParked(child));
  const claimants = children.map((child): Claimant => ({
    entry: child.lease,
    directive: directiveFor(state, child),
    holdBack: reserveAgainst(state, child),
    fewestCalls: child.assignment?.purpose === 'pool' && !child.parking ? 2 * child.assignment.pairs : 0,
    mostSlots: !asksOracle(child) ? undefined : child === atOracle ? state.settings.oracle.concurrency : 0,
  }));
  const available = minus(limitsOf(budget, concurrency), resourcesOf(state.settledUsage, metered));
  return divide(claimants, available, { resumes: state.resumes, metered }).flatMap((grant, index) =>
    grant ? [{ child: required(children[index], 'child'), grant }] : [],
  );
}
