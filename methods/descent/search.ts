// Descent: all proposed edits are measured at once, as one experiment, and those that it proves are committed.
import { clamp } from 'es-toolkit/math';
import { ageOf } from '../../core/artifacts/artifact';
import type { StopReason } from '../../core/run/events';
import { hasRollouts, type Aftermath, type Ended, type Search } from '../../core/search/search';
import { beginComparisons, beginProbes, beginScouting, chancesOfSwitching, isTrusted } from './design';
import { factorsThatAre, type Experiment, type Factor } from './experiment';
import { fold } from './fold';
import { breakersOfMustPass, isCheckDue } from './must-pass';
import { admit, artifactsWithRoom, beginProposal, usableFailures } from './proposals';
import { callsForTidying, commitSmallFixes, prune } from './prune';
import { catchUp } from './restart';
import type { Awaiter } from './scores';
import { commitProven, dropLosers, hear, isLanding, sendToGate, settleAll, takeBack } from './selection';
import { resultsIn, Study } from './study';
import { nearsTarget, seemsAtTarget } from './target';
import { TUNING, type Tuning } from './tuning';

/** With this many passes over the tasks and no new edit, there is nothing left to propose. */
const BARREN_PASSES = 2;
const FEWEST_BARREN_ROLLOUTS = 60;
/** The last decision doesn't wait for stragglers that hold less than this share of the evidence. */
const NEGLIGIBLE = 0.05;

/**
 * Each free slot gets a step at once. With `barrier` this is one round instead: a step for each slot, all on one head,
 * and then a decision. True if it has left a checkpoint to go on from, and false if the run has ended.
 */
export async function descend(
  search: Search<Experiment>,
  experiment: Experiment,
  {
    barrier = false,
    aftermath,
    tuning = TUNING,
  }: { barrier?: boolean; aftermath?: Aftermath; tuning?: Tuning } = {},
): Promise<boolean> {
  const study = new Study(search, experiment, tuning);
  if (aftermath) catchUp(study, aftermath);
  for (const step of study.open) step.isInherited = true;
  await listen(study);
  let [isPromising, isNear, hasBegunRound] = [seemsAtTarget(study), false, false];
  let concluded: StopReason | undefined;
  const isIdle = (): boolean => study.open.length === 0 && !isLanding(study);

  while (!search.isOver) {
    if (study.refit(study.open.length === 0 && study.hasNewRollouts)) {
      dropLosers(study, false);
      [isPromising, isNear] = [seemsAtTarget(study), nearsTarget(study)];
      const isHeld = (isPromising && !search.guidance.missedTarget) || (barrier && study.open.length > 0);
      if (!isHeld) commitProven(study, isNear ? 'near-target' : 'midway');
    }
    if (isCheckDue(study, false)) await checkMustPass(study, false);
    const reason = reasonToStop(study, isPromising);
    sendToGate(study, reason !== undefined);
    if (hasBegunRound && isIdle()) break;

    // More steps would only hold the slots that the check of the target is about to need.
    const waits = barrier ? !isIdle() || search.guidance.isMerging : isNear && isLanding(study);
    if (reason === undefined && !waits) {
      await fillSlots(study);
      hasBegunRound = barrier && study.open.length > 0;
    }
    report(study, isPromising);
    const ending = reason ?? (isIdle() && !search.guidance.isMerging ? 'patience' : undefined);
    const [age, heard] = [ageOf(experiment.head), study.heard];
    const hasConcluded = ending !== undefined && (await conclude(study, ending));
    // What it heard while concluding may be a reason to go on.
    if (study.heard === heard) {
      concluded = hasConcluded ? ending : undefined;
      report(study, isPromising, concluded);
      await listen(study);
    }
    if (ageOf(experiment.head) !== age) {
      isPromising = seemsAtTarget(study);
      if (isNear && !isPromising) commitProven(study, 'near-target');
    }
  }

  if (search.isOver !== 'ended') {
    report(study, isPromising);
    await search.checkpoint({
      state: experiment,
      lastStep: experiment.counts.steps,
      open: Object.keys(experiment.open).map(Number),
      cards: [
        ...experiment.factors.map(({ card }) => card.id),
        ...experiment.settled.map(({ card }) => card),
      ],
    });
    return true;
  }
  study.refit(true);
  settleAll(study);
  // The run waits for the last steps of a search that it takes to be unfinished.
  report(study, false, concluded);
  return false;
}

/** Propose where there is room; probe new edits; otherwise compare variants, or look for failures. */
async function fillSlots(study: Study): Promise<void> {
  const { experiment } = study;
  while (
    study.open.filter(({ isInherited }) => !isInherited).length < study.scale.steps &&
    !study.search.isOver
  ) {
    const calls = Math.min(study.scale.stepCalls, study.callsLeft - callsForTidying(study));
    if (calls < 2) return;
    const wanting = artifactsWithRoom(study);
    if (beginProposal(study, wanting)) continue;

    const chances = chancesOfSwitching(study);
    if (await beginProbes(study, chances, calls)) continue;
    const factors = [...chances.keys()];
    const lacksFailures = usableFailures(study).length < study.scale.width || experiment.counts.fruitless > 0;
    if (wanting.length > 0 && lacksFailures && !factors.some((factor) => isInDoubt(study, factor)))
      await beginScouting(study, calls);
    else if (factors.some(({ standing, good }) => standing === 'live' || good < 1 / 2 || isEndgame(study)))
      await beginComparisons(study, chances, calls);
    else return;
  }
}

function isInDoubt(study: Study, factor: Factor): boolean {
  if (factor.standing !== 'live') return factor.good < 1 / 2;
  return !(study.isSurveying && (factor.probing !== undefined || isTrusted(study, factor)));
}

/** Too little is left for new edits, so the rest goes to measuring those that were kept. */
function isEndgame({ callsLeft, tuning, scale }: Study): boolean {
  return callsLeft < tuning.closing * scale.horizon;
}

/** Waits for news, and takes it in. */
async function listen(study: Study): Promise<Ended[]> {
  const { ended, settlements } = await study.search.next();
  study.heard++;
  const isWanting = artifactsWithRoom(study).length > 0;
  for (const each of ended) {
    study.take(each);
    if (!hasRollouts(each)) admit(study, each.log);
    else if (isWanting) study.experiment.counts.barren += resultsIn(each.log).length;
  }
  hear(study, settlements);
  return ended;
}

function reasonToStop(study: Study, isPromising: boolean): StopReason | undefined {
  const { search, experiment, scale } = study;
  if (search.guidance.ending) return search.guidance.ending;
  if (isPromising && !search.guidance.missedTarget) return 'target';
  const isSpent = study.callsLeft - callsForTidying(study) < 2;
  if (isSpent || (isEndgame(study) && factorsThatAre(experiment, 'live', 'kept').length === 0))
    return 'budget';
  const isBarren = experiment.counts.barren >= Math.max(FEWEST_BARREN_ROLLOUTS, BARREN_PASSES * scale.tasks);
  // An edit that has just left may have held the only failure that there is to ask about.
  const hasAsked = (): boolean => experiment.counts.fruitless > 0 || usableFailures(study).length === 0;
  return isBarren && hasAsked() && factorsThatAre(experiment, 'live').length === 0 ? 'patience' : undefined;
}

/** Commits what is likely to help, takes back what isn't, and tidies. False while it has to wait for steps. */
async function conclude(study: Study, reason: StopReason): Promise<boolean> {
  const { search, experiment } = study;
  // The run has said so only once its steps can't go on.
  const canPay = search.guidance.ending !== 'budget';
  const mayBeOut =
    reason === 'target' ? Infinity : reason === 'budget' ? NEGLIGIBLE * experiment.counts.rollouts : 0;
  if (canPay && study.callsInFlight > mayBeOut) return false;

  const ended = awaiterOf(study);
  await landed(study);
  // Each straggler would cost a whole fit. The last of them brings one.
  if (canPay && study.open.length > 0 && experiment.tidiedAt === ageOf(experiment.head)) return true;
  study.refit(study.hasNewRollouts);
  if (reason !== 'target') {
    do commitProven(study, 'last');
    while (await landed(study));
  }
  if (!canPay || experiment.tidiedAt === ageOf(experiment.head)) return true;
  if (reason !== 'target') commitSmallFixes(study);
  await landed(study);
  while (await prune(study, ended)) await landed(study);
  await landed(study);
  await checkMustPass(study, true);
  await fold(study, ended);
  await landed(study);
  experiment.tidiedAt = ageOf(experiment.head);
  return true;
}

/** Waits for the merge workflow. True if it had anything to answer, and the run goes on. */
async function landed(study: Study): Promise<boolean> {
  const wasLanding = isLanding(study);
  while (isLanding(study) && study.search.isOver !== 'ended') await listen(study);
  return wasLanding && study.search.isOver !== 'ended';
}

function awaiterOf(study: Study): Awaiter {
  const { search, experiment } = study;
  return async (steps) => {
    const logs: Ended[] = [];
    while (
      steps.some((step) => step in experiment.open) &&
      search.isOver !== 'ended' &&
      search.guidance.ending !== 'budget'
    )
      logs.push(...(await listen(study)));
    return logs;
  };
}

/** Takes back the edits that make the head fail a row that must pass. */
async function checkMustPass(study: Study, isLast: boolean): Promise<void> {
  while (study.search.isOver !== 'ended' && !isLanding(study) && isCheckDue(study, isLast)) {
    const breakers = await breakersOfMustPass(study, awaiterOf(study));
    if (breakers.length === 0) return;
    for (const factor of breakers) factor.fault = 'it makes the agent fail a row that must pass';
    takeBack(study, breakers);
    await landed(study);
  }
}

function report(study: Study, isPromising: boolean, concluded?: StopReason): void {
  const { credit } = study;
  const score =
    credit.tasks.size > 0 ? { value: clamp(credit.score, 0, 1), tasks: credit.tasks.size } : undefined;
  study.search.report({ settlements: study.settlements.splice(0), score, isPromising, concluded });
}
