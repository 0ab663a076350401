// The experiment for a fixed set of edits, with no proposals and no commits. Each wave depends on nothing but the scores
// before it, so one that starts again finds its rollouts in the journal.
import { chunk } from 'es-toolkit/array';
import { clamp } from 'es-toolkit/math';
import type { Head } from '../../core/artifacts/artifact';
import type { Card } from '../../core/merge/card';
import type { Sifted } from '../../core/method/method';
import type { Hash } from '../../core/names';
import type { Ended, Search } from '../../core/search/search';
import { effectOf, type Effect } from '../../core/statistics/effect';
import { drawPair, variantOf, type Chances } from './design';
import { factorsThatAre, newExperiment, newFactor, type Experiment, type Factor } from './experiment';
import { scoresOf, type Awaiter } from './scores';
import { dropLosers, isUnprovenDeletion } from './selection';
import { Study } from './study';
import { takeInTurn } from './tasks';
import { TUNING } from './tuning';

const WAVES = 8;
/** A part is left out of few variants, so that it is measured among the others and not in their absence. */
const LEFT_OUT = { unknown: 0.2, essential: 0.02 };
/** In standard errors: the part clearly matters, so that leaving it out would hide what the others do. */
const CLEAR = 4;
/** The pairs of variants in a wave. Each is two steps in one workflow's history. */
const MOST_PAIRS = 32;
const SIFTING_TURNS = 4;

/** What each part of the head is worth. A card of `removals` takes one part out. */
export async function weighParts(
  search: Search<Experiment>,
  head: Head,
  removals: readonly Card[],
): Promise<Record<Hash, Effect | undefined>> {
  const [study, ended] = open(search, head, removals);
  const { factors } = study.experiment;
  const calls = Math.min(study.scale.horizon, study.scale.tasks * 4 * removals.length);
  const isEssential = ({ measured }: Factor): boolean =>
    measured !== undefined && -measured.gain > CLEAR * measured.error;
  for (let wave = 0; wave < WAVES && search.isOver !== 'ended'; wave++) {
    const unknown = Math.max(LEFT_OUT.unknown, Math.min(1 / 2, 1 / factors.length));
    const chances: Chances = new Map(
      factors.map((each) => [each, isEssential(each) && factors.length > 1 ? LEFT_OUT.essential : unknown]),
    );
    const { tasks } = await takeInTurn(
      study,
      Math.floor((calls - study.experiment.counts.planned) / (WAVES - wave) / 2),
    );
    const random = study.random();
    const size = clamp(Math.floor(tasks.length / factors.length), 1, TUNING.stepCalls / 2);
    const variants = chunk(tasks, size).flatMap((some) =>
      drawPair(chances, random).map((out) => variantOf(out, some)),
    );
    await ended(
      chunk(variants, 2 * Math.ceil(variants.length / 2 / MOST_PAIRS)).map((some) => study.rollOut(some)),
    );
    study.refit(true);
  }
  for (let round = 0; round < WAVES; round++) study.refit(true);
  return Object.fromEntries(
    factors.map(({ card, measured }) => [
      card.id,
      measured && effectOf({ ...measured, gain: -measured.gain }),
    ]),
  );
}

/**
 * Drops the cards of an L1 pool that are unlikely to help, ahead of its trial. The gate allows one candidate at a time,
 * so the variants take turns: each card by itself on its own task, and then random subsets.
 */
export async function sift(search: Search<Experiment>, head: Head, cards: readonly Card[]): Promise<Sifted> {
  const [study, ended] = open(search, head, cards);
  const { experiment } = study;
  const live = (): Factor[] => factorsThatAre(experiment, 'live');
  const ownTasks = (factors: Factor[]): number[] =>
    factors.flatMap(({ card }) => (card.task === undefined ? [] : [card.task, card.task]));
  await scoresOf(study, ended, [variantOf([], ownTasks(live()))]);
  for (const factor of live()) await scoresOf(study, ended, [variantOf([factor], ownTasks([factor]))]);

  const size = Math.floor(Math.min(study.callsLeft / 2 / SIFTING_TURNS, study.scale.tasks / 2));
  for (let turn = 0; ; turn++) {
    // The variances take a few fits to settle.
    for (let round = 0; round < SIFTING_TURNS; round++) study.refit(true);
    if (search.isOver === 'ended') break;
    dropLosers(study, true);
    if (turn === SIFTING_TURNS || size < 1 || (live().length < 2 && !live().some(isUnprovenDeletion))) break;
    const { tasks } = await takeInTurn(study, size);
    const pair = drawPair(new Map(live().map((factor) => [factor, 1 / 2])), study.random());
    for (const factors of pair) await scoresOf(study, ended, [variantOf(factors, tasks)]);
  }
  // The pool's trial would let one ride along with an edit that helps.
  for (const factor of live().filter(isUnprovenDeletion))
    study.drop(factor, 'unsure', 'it deletes text, and did not show that this helps');
  const effects = Object.fromEntries(
    live().map(({ card, measured }) => [card.id, measured && effectOf(measured)]),
  );
  return { dropped: study.settlements, effects };
}

function open(search: Search<Experiment>, head: Head, cards: readonly Card[]): [Study, Awaiter] {
  const experiment = newExperiment(head);
  experiment.factors = cards.map((card) => newFactor(experiment, card, 'live'));
  const study = new Study(search, experiment, TUNING);
  const ended: Awaiter = async (steps) => {
    const logs: Ended[] = [];
    while (logs.length < steps.length && search.isOver !== 'ended') logs.push(...(await search.next()).ended);
    for (const log of logs.sort((a, b) => a.step.number - b.step.number)) study.take(log);
    return logs;
  };
  return [study, ended];
}
