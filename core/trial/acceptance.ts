import { range } from '../collections';
import type { Card } from '../merge/card';
import { addPair, chanceOfGain, meanGain, type Tally } from '../statistics/tally';

export type Decision = 'accept' | 'reject' | 'unsure';

/** What an acceptance policy is asked after each batch of pairs. */
export interface AcceptanceRequest {
  tally: Tally;
  /** No more pairs will come, so `continue` is taken as `unsure`. */
  last: boolean;
  /** The tolerated chance of accepting a change that is no gain. */
  delta: number;
  /** For a noisy agent: whether the cards have each fixed a second training task, or none has. */
  standing?: Card['standing'];
  /** The card rewrites a whole text, so it can't wait for a pool that would show its gain. */
  alone?: boolean;
}

/** A trial that the budget cut shorter than this accepts nothing. */
export const FEWEST_PAIRS_TO_ACCEPT = 8;
const FEWEST_PAIRS_TO_STOP_EARLY = 12;
/** Looking after every batch gives chance many tries, so an early stop needs much stronger evidence. */
const EARLY_STRICTNESS = 0.05;
const EARLY_REJECTION = 0.04;
const FINAL_REJECTION = 0.2;
const AUDIT_FAILURE = 0.1;
const LAST_DELTA = 0.1;
/** What fixing a second task counts for. Such cards have mainly to show that they do no harm. */
const SECONDED = { priorWins: 7, strictness: 0.5 };
/** Before this many pairs, neither standing ends a trial. */
const FEWEST_PAIRS_FOR_STANDING = 24;
/** Cards on probation are worth a bulk commit only if together they gain much. */
const PROMISE = { pairs: 48, chance: 0.75 };
const PAIRS_TO_GET_AHEAD = { probation: 24, seconded: 64 };

/** δ falls from 0.3 to 0.1 as the head matures: early gains are large, and later ones are mostly noise. */
export function annealedDelta(headAge: number): number {
  return Math.max(LAST_DELTA, 0.3 * 0.5 ** (headAge / 24));
}

export function decideSequentially({
  tally,
  last,
  standing,
  alone,
  ...request
}: AcceptanceRequest): Decision | 'continue' {
  const chance = chanceOfGain(tally);
  const isAhead = meanGain(tally) > 1e-9;
  const delta = standing === 'probation' ? Math.min(request.delta, LAST_DELTA) : request.delta;
  const vouched =
    standing === 'seconded' && (isAhead || alone) ? chanceOfGain(tally, SECONDED.priorWins) : chance;
  if (last) return vouched > 1 - delta ? 'accept' : chance < FINAL_REJECTION ? 'reject' : 'unsure';
  if (tally.pairs < FEWEST_PAIRS_TO_STOP_EARLY) return 'continue';
  if (chance > 1 - delta * EARLY_STRICTNESS) return 'accept';
  if (chance < EARLY_REJECTION) return 'reject';
  if (tally.pairs < FEWEST_PAIRS_FOR_STANDING) return 'continue';
  if (standing === 'seconded' && vouched > 1 - delta * SECONDED.strictness) return 'accept';
  if (standing === 'probation' && tally.pairs >= PROMISE.pairs && chance < PROMISE.chance) return 'unsure';
  return standing && !isAhead && tally.pairs >= PAIRS_TO_GET_AHEAD[standing] ? 'unsure' : 'continue';
}

/**
 * A verdict that needn't wait for the slowest of the pairs in flight: a winner could lose them all and still win, or
 * a bulk trial is given up, which closes no card.
 */
export function decideAhead(request: AcceptanceRequest, inFlight: number): Decision | undefined {
  const decision = decideSequentially(request);
  if (decision !== 'accept')
    return decision !== 'continue' && request.standing === 'probation' ? decision : undefined;
  const worst = range(inFlight).reduce((tally) => addPair(tally, 1, 0), request.tally);
  return decideSequentially({ ...request, tally: worst }) === 'accept' ? decision : undefined;
}

/** A rebased winner has already shown its gain; it only has to show no sign of harm on the new head. */
export function decideNoHarm({ tally, last }: AcceptanceRequest): Decision | 'continue' {
  const chance = chanceOfGain(tally);
  if (last) return chance < FINAL_REJECTION ? 'reject' : 'accept';
  if (tally.pairs < FEWEST_PAIRS_TO_STOP_EARLY) return 'continue';
  return chance < EARLY_REJECTION ? 'reject' : chance > 0.9 ? 'accept' : 'continue';
}

/** The trial chose the winner and so flatters it. On fresh rollouts it must still be ahead. */
export function decideAsOracle(tally: Tally): Decision {
  return meanGain(tally) > 1e-9 ? 'accept' : 'reject';
}

/** A revert throws paid work away, so it takes clear signs of harm. */
export function decideAudit(tally: Tally): Decision {
  return chanceOfGain(tally) < AUDIT_FAILURE ? 'reject' : 'accept';
}
