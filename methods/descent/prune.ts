// The last word on a quiet agent's edits: a direct comparison shows which of them the head can do without.
import { sum } from 'es-toolkit/math';
import { range } from '../../core/collections';
import { shuffled } from '../../core/random';
import { effectOf } from '../../core/statistics/effect';
import { variantOf, withoutRivals } from './design';
import { factorsThatAre, type Factor } from './experiment';
import { callsForFold, TIDYING_SHARE } from './fold';
import { HARM, overTolerance } from './held';
import { callsForMustPass, fixesMustPass } from './must-pass';
import { scoresOf, type Awaiter } from './scores';
import { byPool, isHarmful, isUnprovenDeletion, land, mostInCommit, takeBack } from './selection';
import type { Study } from './study';

const MOST_FOR_PRUNE = 1.5 * TIDYING_SHARE;
const LOST_TASKS_TRIED = 2;

/** With a quiet agent, edits that fix their own task, and each do too little to be proven. Together they may do much. */
function smallFixes({ experiment, credit }: Study): Factor[] {
  const isSmallFix = (each: Factor): boolean =>
    each.probed !== undefined &&
    each.fixes > 1 / 2 &&
    !isHarmful(each) &&
    !isUnprovenDeletion(each) &&
    each.mean > 0;
  return credit.isQuiet ? withoutRivals(factorsThatAre(experiment, 'live').filter(isSmallFix)) : [];
}

/** Only ahead of `prune`, which takes them back unless the head does worse without them. */
export function commitSmallFixes(study: Study): void {
  const over = overTolerance(study.experiment, study.hold, HARM.likely);
  const bundle = (byPool(smallFixes(study).filter((each) => !over.has(each)))[0] ?? []).slice(
    0,
    mostInCommit(study),
  );
  const joint = study.credit.measure(bundle);
  if (bundle.length > 1 && joint.gain > 0) land(study, bundle, joint);
}

function prunable(study: Study): Factor[] {
  const kept = factorsThatAre(study.experiment, 'kept').filter((each) => !fixesMustPass(study, each));
  return study.credit.isQuiet && kept.length > 1 ? kept : [];
}

/** The calls that the search must leave for `prune`, `fold` and the rows that must pass. */
export function callsForTidying(study: Study): number {
  const length = prunable(study).length + smallFixes(study).length;
  const forPrune = length > 0 ? (2 + LOST_TASKS_TRIED) * length + 2 * tasksChecked(study) : 0;
  return callsKept(study) + Math.min(forPrune, Math.floor(MOST_FOR_PRUNE * study.scale.horizon));
}

function callsKept(study: Study): number {
  return callsForFold(study) + callsForMustPass(study);
}

function tasksChecked({ scale }: Study): number {
  return Math.floor(Math.min(scale.tasks, (TIDYING_SHARE * scale.horizon) / 4));
}

/**
 * A quiet agent shows at once which edits are needless: they are in doubt, or their own tasks pass without them, or they
 * have none and showed no gain. True if other tasks needed one of those after all, which may make more of the rest needless.
 */
export async function prune(study: Study, ended: Awaiter): Promise<boolean> {
  const { search } = study;
  const kept = prunable(study).sort((a, b) => (a.measured?.gain ?? 0) - (b.measured?.gain ?? 0));
  const checked = tasksChecked(study);
  const canPay = (calls: number): boolean => study.callsLeft - callsKept(study) >= calls + checked;
  const passing = async (factors: Factor[], leftOut: (index: number) => Factor[]): Promise<Factor[]> => {
    if (!canPay(factors.length)) return [];
    const trials = factors.map(({ card }, index) => variantOf(leftOut(index), [card.task ?? 0]));
    const own = await scoresOf(study, ended, trials);
    return factors.filter((_, index) => (own[index]?.[0]?.score ?? 0) >= search.settings.solvedAt);
  };

  const doubted = kept.filter(({ good }) => good < 1 / 2);
  const specific = kept.filter((each) => each.card.task !== undefined && !doubted.includes(each));
  const spare = await passing(specific, (index) => [...doubted, ...specific.slice(index, index + 1)]);
  // One at a time, so that of two that do the same, one stays.
  const surplus = spare.slice(0, 1);
  for (const factor of spare.slice(1))
    surplus.push(...(await passing([factor], () => [...doubted, ...surplus, factor])));
  const needless = kept.filter((factor) =>
    specific.includes(factor)
      ? surplus.includes(factor)
      : doubted.includes(factor) || ((factor.measured && effectOf(factor.measured)?.interval[0]) ?? 0) <= 0,
  );
  if (needless.length === 0 || !canPay(0)) return false;
  const found = await neededElsewhere(study, ended, needless);
  if (found === undefined || search.isOver === 'ended' || search.guidance.ending === 'budget') return false;
  for (const factor of found.needed) factor.standing = 'fixed';
  const rest = needless.filter((factor) => !found.needed.includes(factor));
  if (found.areEnough && rest.length > 0) takeBack(study, rest);
  return found.needed.length > 0;
}

/**
 * For a few of the tasks that the head loses without all of these, the strongest edit that wins that task back; and whether
 * the head does as well with just those. More would fit these tasks and no others. Undefined if the calls ran out.
 */
async function neededElsewhere(
  study: Study,
  ended: Awaiter,
  needless: Factor[],
): Promise<{ needed: Factor[]; areEnough: boolean } | undefined> {
  const scoresWithout = async (sets: Factor[][], tasks: number[]): Promise<number[][]> => {
    if (study.callsLeft - callsKept(study) < sets.length * tasks.length) return [];
    const results = await scoresOf(
      study,
      ended,
      sets.map((factors) => variantOf(factors, tasks)),
    );
    return results.some(({ length }) => length < tasks.length)
      ? []
      : results.map((each) => each.map(({ score }) => score));
  };
  // A memo is needed for its own task, and that is no reason to keep it.
  const own = needless.filter(({ good }) => good < 1 / 2).map(({ card }) => card.task);
  const others = range(study.scale.tasks).filter((task) => !own.includes(task));
  const tasks = shuffled(others, study.random()).slice(0, tasksChecked(study));
  const [without] = await scoresWithout([needless], tasks);
  if (without === undefined) return undefined;
  const [full] = sum(without) < tasks.length ? await scoresWithout([[]], tasks) : [without];
  if (full === undefined) return undefined;
  const losses = full.map((score, at) => score - (without[at] ?? 0));
  // One task that is lost outright counts, and a graded score's noise doesn't.
  if (sum(losses) < Math.hypot(...losses) || sum(losses) === 0) return { needed: [], areEnough: true };

  const isLost = (_: number, at: number): boolean => (without[at] ?? 0) < (full[at] ?? 0);
  const lost = tasks.filter(isLost);
  const restored = await scoresWithout(
    needless.map((_, index) => needless.toSpliced(index, 1)),
    lost.slice(0, LOST_TASKS_TRIED),
  );
  const needed = (restored[0] ?? []).flatMap((_, at) => {
    const scores = restored.map((each) => each[at] ?? 0);
    return needless[scores.lastIndexOf(Math.max(...scores))] ?? [];
  });
  if (needed.length === 0) return undefined;
  const [again] = await scoresWithout([needless.filter((factor) => !needed.includes(factor))], lost);
  return {
    needed,
    areEnough: again !== undefined && sum(again) - sum(without.filter(isLost)) >= sum(full) - sum(without),
  };
}
