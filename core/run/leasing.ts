import { divide, isOutOfBudget, type Claimant, type Directive, type Grant } from '../budget/lease-book';
import { limitsOf, reserveFor, testTaskCount, trialPairCount, type Reserve } from '../budget/reserves';
import { meteredBy, NOTHING, resourcesOf, UNLIMITED } from '../budget/resources';
import { minus, plus } from '../budget/usage';
import { required } from '../errors';
import { isDeterministic } from '../trial/determinism';
import { explorerOf, isAborted, openingOf, trialsOf, type Holder, type RunState } from './state';

const MOST_FOR_TEST = 0.5;
const MOST_FOR_LAST_TRIAL = 0.2;
/** A step that is stopped still finishes its call and reports. */
const WIND_DOWN_MS = 500;

/** What a holder must leave untouched: the sealed test's cost, and for the explorer one more trial's too. */
function reserveAgainst(state: RunState, holder: Pick<Holder, 'assignment'>): Reserve {
  const { settings, costs } = state;
  const purpose = holder.assignment?.purpose;
  if (purpose === 'confirm' || purpose === 'evaluate') return { ...NOTHING, ms: 0 };

  const { sizes } = openingOf(state);
  const test = reserveFor(2 * testTaskCount(settings, sizes), MOST_FOR_TEST, settings, costs);
  if (purpose !== undefined) return test;
  const pairs = trialPairCount(settings, sizes, isDeterministic(state.search.memory.repeats));
  return plus(test, reserveFor(2 * pairs, MOST_FOR_LAST_TRIAL, settings, costs));
}

export function isOutOfTime(state: RunState, holder: Pick<Holder, 'assignment'>): boolean {
  const limit = (state.settings.budget.minutes ?? UNLIMITED) * 60_000;
  const lastCall = Math.min(limit / 10, (state.costs.rollout?.mean?.ms ?? 0) + WIND_DOWN_MS);
  return state.activeMs + lastCall + reserveAgainst(state, holder).ms >= limit;
}

/** Trials outrank exploration, and earlier trials later ones. */
function byRank(state: RunState): Holder[] {
  const explorer = explorerOf(state);
  return [...trialsOf(state), ...(explorer ? [explorer] : [])];
}

/** A trial that can't go on decides on the pairs that it has, so that they aren't wasted. */
export function stopSpentTrials(state: RunState): void {
  for (const [rank, trial] of trialsOf(state).entries()) {
    // A later trial may only be waiting for what an earlier one holds.
    trial.stopped ||= isOutOfTime(state, trial) || (rank === 0 && isOutOfBudget(trial.lease));
  }
}

function directiveFor(state: RunState, holder: Holder): Directive {
  if (isAborted(state)) return 'cancel';
  if (holder.stopped) return 'stop';
  return state.pauseReason === undefined ? 'run' : 'pause';
}

/** Divides the budget and slots again, and returns the holders that must be told. */
export function grantLeases(state: RunState): { holder: Holder; grant: Grant }[] {
  const { budget, concurrency } = state.settings;
  const metered = meteredBy(budget);
  const holders = byRank(state);
  const claimants = holders.map((holder): Claimant => ({
    entry: holder.lease,
    directive: directiveFor(state, holder),
    holdBack: reserveAgainst(state, holder),
  }));
  const available = minus(limitsOf(budget, concurrency), resourcesOf(state.settledUsage, metered));
  return divide(claimants, available, { resumes: state.resumes, metered }).flatMap((grant, index) =>
    grant ? [{ holder: required(holders[index], 'holder'), grant }] : [],
  );
}
