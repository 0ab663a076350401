// Which edits leave, which are committed, and what the merge workflow made of those.
import { sum } from 'es-toolkit/math';
import { ageOf } from '../../core/artifacts/artifact';
import { groupBy } from '../../core/collections';
import { areRivals, touchesAny, type Card, type Settlement } from '../../core/merge/card';
import { MOST_CARDS_AT_ONCE } from '../../core/merge/pool';
import { asTally, chanceAboveZero, effectOf, type Estimate } from '../../core/statistics/effect';
import { annealedDelta } from '../../core/trial/acceptance';
import { isTrusted, withoutRivals } from './design';
import { factorsThatAre, type Factor } from './experiment';
import { HARM, overTolerance } from './held';
import { fixesMustPass } from './must-pass';
import { DEFAULT_POOL_SIZE } from './proposals';
import type { Study } from './study';

/** After this many rollouts for each task, more would tell little about an edit. */
const SATURATED = 12;
/** The user's own text goes only on this much evidence of a gain. */
const CHANCE_TO_DELETE = 0.99;
/** A new proposal is never taken to be likelier than this to be good, since the proposer runs out of ideas. */
const MOST_FRESH = 0.4;

/** Losers leave, and so do edits that have had all the evidence there is and still show nothing. */
export function dropLosers(study: Study, isLast: boolean): void {
  const over = overTolerance(study.experiment, study.hold, isLast ? HARM.likely : HARM.sure);
  for (const factor of factorsThatAre(study.experiment, 'live')) {
    const harmed = over.get(factor);
    // What it would gain is part of the trade-off, so that is measured first.
    const isKnown = isLast || isSaturated(study, factor) || isProven(study, factor, false);
    if (harmed !== undefined && isKnown) study.drop(factor, 'rejected', harmTo(harmed));
    else if (isLoser(study, factor)) study.drop(factor, 'screened-out', 'it was unlikely to help');
    else if (!isLast && isSaturated(study, factor) && !isProven(study, factor, true))
      study.drop(factor, 'unsure', 'the tasks could not show that it helps');
  }
}

/** Hands the merge workflow one change: kept edits that have proved useless, or else live ones that are proven. */
export function commitProven(study: Study, stage: 'midway' | 'near-target' | 'last'): void {
  const isLast = stage === 'last';
  const { experiment, credit } = study;
  if (isLanding(study)) return;
  const isDue = (factor: Factor): boolean => isLast || isSaturated(study, factor);
  const kept = factorsThatAre(experiment, 'kept');
  const over = overTolerance(experiment, study.hold, HARM.likely);
  const surely = isLast ? over : overTolerance(experiment, study.hold, HARM.sure);
  const harmful = kept.filter((factor) => surely.has(factor));
  for (const factor of harmful) factor.fault = harmTo(surely.get(factor));
  if (harmful.length > 0) return takeBack(study, harmful);
  // Edits that back each other up each seem idle. With a quiet agent, `prune` sees at once what they do together.
  const useless = kept.filter((each) =>
    credit.isQuiet && kept.length > 1
      ? isHarmful(each)
      : isLoser(study, each) || (isDue(each) && !isProven(study, each, true)),
  );
  if (useless.length > 0) return takeBack(study, useless);
  // Their evidence is about to leave the window.
  for (const factor of kept) if (ageIn(study, factor) >= study.scale.window) factor.standing = 'fixed';

  const allowed = factorsThatAre(experiment, 'live').filter((each) => !over.has(each));
  const needed = allowed.find(
    (each) => fixesMustPass(study, each) && !isHarmful(each) && !isUnprovenDeletion(each),
  );
  // Its own row is a gain, whatever the others show.
  if (needed)
    return land(study, [needed], {
      gain: 1 / study.scale.tasks,
      error: 1 / study.scale.tasks,
      tasks: study.scale.tasks,
    });
  const proven = allowed.filter((each) => isProven(study, each, isDue(each)));
  const candidates = withoutRivals(proven.sort((a, b) => b.mean - a.mean));
  for (const pool of byPool(candidates)) {
    const bundle = pool.slice(0, mostInCommit(study));
    const joint = credit.measure(bundle);
    const delta =
      stage === 'near-target' || bundle.every(isDue) ? 1 / 2 : annealedDelta(ageOf(experiment.head));
    // A gain of less than one task is the regression's own rounding.
    if (joint.gain * joint.tasks >= credit.flip - 1e-9 && chanceAboveZero(joint) >= 1 - delta)
      return land(study, bundle, joint);
  }
  for (const factor of proven.filter((each) => !isLast && isSaturated(study, each)))
    study.drop(factor, 'unsure', 'it showed no gain on other tasks than its own');
}

function harmTo(measure = ''): string {
  return `it makes ${measure} worse than objectives.hold allows`;
}

export function mostInCommit({ search: { settings } }: Study): number {
  return settings.policies.fusion === 'none' ? 1 : (settings.poolSize ?? MOST_CARDS_AT_ONCE);
}

/** No rollout of an L1 edit may run outside the gate, so they go there unmeasured, a pool at a time. */
export function sendToGate({ experiment, search, open }: Study, isLast: boolean): void {
  const queued = factorsThatAre(experiment, 'queued');
  const { poolSize = DEFAULT_POOL_SIZE, backlog = Infinity } = search.settings;
  const { fruitless, barren } = experiment.counts;
  const isAllThereIs =
    isLast || (!open.some(({ asks }) => asks) && (fruitless > 1 || barren > search.sizes.train));
  if (
    queued.length === 0 ||
    search.guidance.isMerging ||
    !(isAllThereIs || queued.length >= Math.min(poolSize, backlog))
  )
    return;
  for (const factor of queued) factor.standing = 'landing';
  search.commit(queued.map(({ card }) => card));
}

export function land({ experiment, search }: Study, bundle: readonly Factor[], joint: Estimate): void {
  const { head, foreign, level } = experiment;
  // If someone else has moved the head since they came, the merge workflow must see that, and try them on the new one.
  const isOvertaken = bundle.some(({ bornAt }) => foreign.before && bornAt <= ageOf(foreign.before));
  const terms = { base: (isOvertaken ? foreign.before : undefined) ?? head, proof: asTally(joint, level) };
  for (const factor of bundle)
    Object.assign(factor, {
      standing: 'landing',
      card: {
        ...factor.card,
        ...terms,
        gain: factor.mean,
        effect: factor.measured && effectOf(factor.measured),
      },
    });
  search.commit(bundle.map(({ card }) => card));
}

export function takeBack({ experiment, search, credit }: Study, useless: readonly Factor[]): void {
  const bundle = (byPool(useless)[0] ?? []).slice(0, MOST_CARDS_AT_ONCE);
  const joint = credit.measure(bundle);
  const proof = asTally(
    { gain: -joint.gain, error: Math.min(1, joint.error), tasks: Math.max(1, joint.tasks) },
    experiment.level,
  );
  for (const factor of bundle) factor.standing = 'leaving';
  search.commit(
    bundle.map(({ card, mean, fault }): Card => ({
      ...card,
      fault,
      id: card.undo,
      undoes: card.id,
      base: experiment.head,
      gain: -mean,
      proof,
    })),
  );
}

/** One change at a time, so that each is measured against the head that it lands on. L1 changes take their own time. */
export function isLanding({ experiment }: Study): boolean {
  return factorsThatAre(experiment, 'landing', 'leaving').some(({ card }) => card.proof);
}

/** Takes in the merge workflow's answers, and the head that they and other runs have made. */
export function hear(study: Study, settlements: readonly Settlement[]): void {
  const { experiment, search } = study;
  const moves = new Map<number, number>();
  for (const settlement of settlements) {
    const factor = experiment.factors.find(({ card }) => card.id === settlement.card);
    if (factor === undefined) continue;
    if (settlement.age !== undefined && settlement.age > ageOf(experiment.head))
      moves.set(settlement.age, factor.card.artifacts.length);
    hearOf(study, factor, settlement);
  }
  const { head } = search.guidance;
  if (ageOf(head) > ageOf(experiment.head) + sum([...moves.values()])) {
    experiment.foreign = { ages: [...experiment.foreign.ages, ageOf(head)], before: experiment.head };
    // Another run's commit, or an audit's revert, may give the proposer something new to say.
    Object.assign(experiment.counts, { barren: 0, fruitless: 0 });
  }
  experiment.head = head;
}

function hearOf(study: Study, factor: Factor, settlement: Settlement): void {
  const { experiment } = study;
  const { outcome, age = ageOf(study.search.guidance.head) } = settlement;
  const { card, standing } = factor;
  if (outcome === 'tidied') Object.assign(factor, { standing: 'dropped', leftAt: age, mayReturn: false });
  else if (standing === 'leaving') factor.standing = 'fixed';
  else if (factor.landedAt !== undefined) return;
  else if (outcome !== 'committed') Object.assign(factor, { standing: 'dropped', mayReturn: false });
  else {
    // A breaking change or an L1 one can't be left out of a variant.
    const isFixed = card.breaking || card.kind === 'fold' || touchesAny([card], study.search.settings.gated);
    Object.assign(factor, { standing: isFixed ? 'fixed' : 'kept', landedAt: age });
    (experiment.yields[card.kind] ??= { asked: 0, kept: 0 }).kept++;
    experiment.level += factor.mean;
    experiment.counts.barren = 0;
    for (const rival of experiment.factors.filter(
      (other) => other !== factor && areRivals(card, other.card),
    )) {
      if (rival.standing === 'live') study.drop(rival, 'conflict', 'a rival was committed');
      if (rival.standing === 'kept' && !(card.kind === 'examples' && rival.card.kind === 'examples'))
        rival.standing = 'fixed';
    }
  }
  study.remember({
    ...settlement,
    effect: settlement.effect ?? (factor.measured && effectOf(factor.measured)),
  });
}

/** The last word on every edit that is still under study. */
export function settleAll(study: Study): void {
  for (const [factor, harmed] of overTolerance(study.experiment, study.hold, HARM.likely))
    if (factor.standing === 'live') study.drop(factor, 'rejected', harmTo(harmed));
  for (const factor of study.experiment.factors) {
    const effect = factor.measured && effectOf(factor.measured);
    if (factor.standing === 'live' || factor.standing === 'queued')
      study.drop(
        factor,
        effect ? 'unsure' : 'untried',
        effect ? 'it had not shown a gain when the run ended' : 'the run ended first',
      );
    else if (
      factor.landedAt !== undefined &&
      !touchesAny([factor.card], study.search.settings.gated) &&
      effect
    )
      study.settle({
        card: factor.card.id,
        outcome: factor.leftAt === undefined ? 'committed' : 'tidied',
        effect,
      });
  }
}

/** On few tasks, even a clear loss is not enough to outweigh having fixed its own, so its belief doesn't tell. */
export function isHarmful({ measured, repeats }: Factor): boolean {
  return repeats === 0 && measured !== undefined && (effectOf(measured)?.interval[1] ?? 0) < 0;
}

function isLoser(study: Study, factor: Factor): boolean {
  const { good, standing } = factor;
  const { credit, tuning } = study;
  if (isHarmful(factor)) return true;
  if (fixesMustPass(study, factor)) return false;
  const patience = standing === 'live' && credit.goodOnesRecur ? tuning.leavingIfRecurring : tuning.leaving;
  return patience * oddsOf(good) < oddsOf(Math.min(MOST_FRESH, credit.fresh));
}

export function isUnprovenDeletion({ card, measured }: Factor): boolean {
  return card.shape === 'deletes' && !(measured && chanceAboveZero(measured) > CHANCE_TO_DELETE);
}

function isProven(study: Study, factor: Factor, isLast: boolean): boolean {
  const { tuning } = study;
  if (isUnprovenDeletion(factor)) return false;
  if (isTrusted(study, factor) || fixesMustPass(study, factor)) return true;
  if (!isLast && mayShareCredit(study, factor)) return false;
  return oddsOf(factor.good) > (isLast ? tuning.lastProof : tuning.proof);
}

/**
 * Until a task has been lost, new edits may run together, and an idle one then shares the credit. Only its probe tells.
 * A slow probe isn't waited for where the others have nearly all won.
 */
function mayShareCredit({ experiment, tuning }: Study, { card, probed }: Factor): boolean {
  if (experiment.hasLost || card.task === undefined) return false;
  if (probed !== undefined) return probed <= 0;
  const others = experiment.factors.flatMap((each) => each.probed ?? []);
  const won = others.filter((gain) => gain > 0).length;
  return won <= tuning.proof * (others.length - won + 1);
}

function oddsOf(chance: number): number {
  return chance / Math.max(0, 1 - chance);
}

function ageIn({ experiment }: Study, { since }: Factor): number {
  return experiment.counts.rollouts - since;
}

/** It will get no more evidence that is worth waiting for. Rivals share theirs, and hold each other up. */
function isSaturated(study: Study, factor: Factor): boolean {
  const { tasks, window, horizon, width } = study.scale;
  if (factor.standing === 'kept') return ageIn(study, factor) >= window;
  const rivals =
    factorsThatAre(study.experiment, 'live').filter(({ card }) => areRivals(card, factor.card)).length - 1;
  const isHoldingUp = rivals > 0 && factor.probes > 0 && !factor.probing;
  const turns = factor.fixes > 1 / 2 && factor.card.task !== undefined ? study.tuning.fixersTurns : 1;
  return (
    ageIn(study, factor) >= (isHoldingUp ? (turns * horizon) / width : Math.min(window, SATURATED * tasks))
  );
}

export function byPool(factors: readonly Factor[]): Factor[][] {
  return [...groupBy(factors, ({ card }) => card.artifacts.join()).values()];
}
