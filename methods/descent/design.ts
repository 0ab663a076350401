// Which variants to roll out next.
import { clamp, sum } from 'es-toolkit/math';
import { range } from '../../core/collections';
import { areRivals } from '../../core/merge/card';
import { shuffled, type Random } from '../../core/random';
import type { Variant } from '../../core/search/search';
import { factorsThatAre, type Factor } from './experiment';
import type { Study } from './study';
import { chooseTasks, takeInTurn, worthOfProbes } from './tasks';

/** The chance that a variant differs from the head in a factor. */
export type Chances = Map<Factor, number>;

/** A probe that leaves less doubt than this has done its job. */
const SETTLED = 0.1;
/** Even an edit that is surely good is left out now and then, since a later one may have made it needless. */
const LEAST_ABLATION = 0.05;

/** It has fixed its own task, in a run where no edit and no luck has yet cost any task anything. */
export function isTrusted({ credit }: Study, { probed, fixes, good }: Factor): boolean {
  return credit.isSafe && probed !== undefined && Math.min(fixes, good) > 1 / 2;
}

/** A live edit is put in about as often as it is likely to be good, and a kept one left out as often as it isn't. */
export function chancesOfSwitching(study: Study): Chances {
  const { experiment, tuning } = study;
  const kept = factorsThatAre(experiment, 'kept');
  const doubtOf = ({ good }: Factor): number => Math.min(1 / 2, 1 + LEAST_ABLATION - good);
  const thinning = Math.min(1, (tuning.ablation * study.scale.width) / sum(kept.map(doubtOf)));
  const rarest = 1 / (1 + tuning.lean);
  return new Map([
    ...kept.map((factor) => [factor, thinning * doubtOf(factor)] as const),
    ...factorsThatAre(experiment, 'live').map(
      (factor) => [factor, isTrusted(study, factor) ? 1 : clamp(factor.good, rarest, 1 - rarest)] as const,
    ),
  ]);
}

/**
 * Two variants that differ in as many factors as their chances allow, so that their scores on one task say most. The
 * first has all that the head has, so that its failures are the head's own and its prefix is cached.
 */
export function drawPair(chances: Chances, random: Random): [Factor[], Factor[]] {
  const [first, second]: [Factor[], Factor[]] = [[], []];
  for (const [factor, chance] of byPromise(chances, random)) {
    const [draw, isKept] = [random(), factor.standing === 'kept'];
    if (!isKept && draw < chance) first.push(factor);
    if (1 - draw < (isKept ? 2 * chance : chance === 1 ? 1 / 2 : chance)) second.push(factor);
  }
  return [withoutRivals(first), withoutRivals(second)];
}

/** A random order in which likelier live edits tend to come first, since of several rivals only the first gets in. */
function byPromise(chances: Chances, random: Random): [Factor, number][] {
  const weightOf = ({ standing, good }: Factor): number =>
    (standing === 'kept' ? 0.1 : Math.max(0.1, good)) ** 3;
  return [...chances]
    .map((entry) => ({ entry, wait: -Math.log(1 - random()) / weightOf(entry[0]) }))
    .sort((a, b) => a.wait - b.wait)
    .map(({ entry }) => entry);
}

/** With few edits, a pair often comes out alike, and would tell nothing of them. */
function drawUnlikePair(chances: Chances, random: Random, tries = 4): [Factor[], Factor[]] {
  const [first, second] = drawPair(chances, random);
  const areAlike = first.length === second.length && first.every((factor) => second.includes(factor));
  return areAlike && tries > 1 ? drawUnlikePair(chances, random, tries - 1) : [first, second];
}

export function withoutRivals(factors: readonly Factor[]): Factor[] {
  const chosen: Factor[] = [];
  for (const factor of factors)
    if (!chosen.some(({ card }) => areRivals(card, factor.card))) chosen.push(factor);
  return chosen;
}

/** Additions go after the head, the likeliest first, so that variants share as long a prefix as they can. */
export function variantOf(factors: readonly Factor[], tasks: number[]): Variant {
  const isKept = ({ standing }: Factor): boolean => standing === 'kept';
  const ordered = factors.toSorted((a, b) => Number(isKept(b)) - Number(isKept(a)) || b.good - a.good);
  return { edits: ordered.map(({ id }) => id), tasks };
}

/**
 * Runs new edits on the tasks that they were written for, with and without. One that doesn't fix even that task can
 * leave early. The likely edits are in both variants, so one that only says the same in other words fixes nothing. False
 * if none needs it.
 */
export async function beginProbes(study: Study, chances: Chances, calls: number): Promise<boolean> {
  const { experiment, tuning, credit } = study;
  const { counts } = experiment;
  const pairs = credit.isQuiet ? 1 : Math.min(2, Math.floor(calls / 2));
  // An edit that another task has prompted too is worth twice the trouble.
  const isInDoubt = ({ probes, fixes, repeats }: Factor): boolean =>
    probes === 0 ||
    (probes < tuning.probePairs * (repeats > 0 ? 2 : 1) && Math.min(fixes, 1 - fixes) > SETTLED);
  const due = factorsThatAre(experiment, 'live')
    .filter((factor) => factor.card.task !== undefined && !factor.probing && isInDoubt(factor))
    .sort((a, b) => b.repeats - a.repeats || a.probes - b.probes)
    .slice(0, Math.floor(calls / 2 / pairs));
  // For a quiet agent one pair decides, which is always worth its price.
  const isAffordable =
    credit.isQuiet || counts.probes <= tuning.probeShare * worthOfProbes(study) * counts.planned;
  if (due.length === 0 || !isAffordable) return false;

  const random = study.random();
  // Worked examples are long, and no prefix cache would serve them in a variant that runs only once.
  const live = factorsThatAre(experiment, 'live').filter(({ card }) => card.kind !== 'examples');
  const likely = live.filter(({ good, probes, probing }) => good > 1 / 2 && probes > 0 && !probing);
  const variants = due.flatMap((factor) =>
    range(pairs, factor.probes).flatMap((earlier) => {
      // At temperature 0, a second pair tells something new only if its text differs.
      const extra = earlier > 0 ? shuffled(live, random).slice(0, 1) : [];
      const others = withoutRivals([...new Set([factor, ...likely, ...extra])]).slice(1);
      return [[...others, factor], others].map((factors) => variantOf(factors, [factor.card.task ?? 0]));
    }),
  );
  counts.probes += variants.length;
  // A short step costs as much to dispatch as a full one. A trusted edit shouldn't wait for the rest, though.
  const spare = credit.isSafe ? 0 : calls - variants.length;
  const rest = await comparisons(study, chances, spare, random);
  const step = study.rollOut([...variants, ...rest.variants], rest.cluster);
  for (const factor of due) Object.assign(factor, { probing: step, probes: factor.probes + pairs });
  return true;
}

export async function beginComparisons(study: Study, chances: Chances, calls: number): Promise<void> {
  const { variants, cluster } = await comparisons(study, chances, calls, study.random());
  study.rollOut(variants, cluster);
}

/** Pairs of variants, each pair on a few tasks. */
async function comparisons(
  study: Study,
  chances: Chances,
  calls: number,
  random: Random,
): Promise<{ variants: Variant[]; cluster?: number }> {
  const { tasks, cluster } = await chooseTasks(study, Math.floor(calls / 2), random);
  const variants: Variant[] = [];
  // More variants tell the edits apart better. But where they differ ahead of much text, each costs a cache miss.
  const sharesPrefix = factorsThatAre(study.experiment, 'live', 'kept', 'fixed').every(
    ({ card, standing }) => card.kind !== 'examples' && (standing !== 'live' || card.shape === 'adds'),
  );
  const tasksInPair = Math.max(
    Math.ceil(study.tuning.stepCalls / (sharesPrefix ? 4 : 2)),
    Math.ceil(calls / 16),
  );
  while (tasks.length > 0) {
    const some = tasks.splice(0, tasksInPair);
    variants.push(...drawUnlikePair(chances, random).map((factors) => variantOf(factors, some)));
  }
  return { variants, cluster };
}

/**
 * With nothing in doubt, the head runs with the trusted edits, for failures to propose from. An earlier failure or success
 * runs again, which shows what those edits win, or that they do harm after all.
 */
export async function beginScouting(study: Study, most: number): Promise<void> {
  const { experiment } = study;
  // In a safe run an edit does no harm while its probe is out, and it spares the proposer the failures that it fixes.
  const trusted = factorsThatAre(experiment, 'live', 'landing').filter(
    (each) => isTrusted(study, each) || (study.credit.isSafe && each.probing !== undefined),
  );
  const success = experiment.successes[Math.floor(study.random()() * experiment.successes.length)]?.task;
  const earlier = experiment.counts.steps % 2 === 0 ? success : undefined;
  const again =
    trusted.length === 0 ? [] : earlier === undefined ? experiment.unsolved.splice(-1) : [earlier];
  // In a safe run each failure soon brings a fix, so it shouldn't wait long for its step to end.
  const calls = study.isSurveying ? Math.min(most, study.tuning.stepCalls / 2) : most;
  const { tasks, cluster } = await takeInTurn(study, calls - again.length);
  study.rollOut([variantOf(withoutRivals(trusted), [...again, ...tasks])], cluster);
}
