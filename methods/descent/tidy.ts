// The last touches, which make a prompt that one would ship. Only text that the run itself added is ever touched.
import { chunks, range, sum } from '../../core/collections';
import { touchesAny } from '../../core/merge/card';
import { hasRollouts, type Ended, type TaskResult, type Variant } from '../../core/search/search';
import { effectOf, estimateOf } from '../../core/statistics/effect';
import { addPair, EMPTY_TALLY } from '../../core/statistics/tally';
import { variantOf } from './design';
import { factorsThatAre, type Factor } from './experiment';
import { land, takeBack } from './selection';
import { resultsIn, type Study } from './study';
import { takeInTurn } from './tasks';

/** Waits for some steps, and gives their logs. Fewer come back if the run ends first. */
export type Awaiter = (steps: number[]) => Promise<Ended[]>;

const FEWEST_TO_FOLD = 3;
const TIDYING_SHARE = 0.12;
const FEWEST_PAIRS_FOR_FOLD = 16;
/** One would not tell a rule from a memo of that very task. */
const LOST_TASKS_TRIED = 2;

/** The instructions that the run has added to the first artifact which has enough of them. */
function foldable({ experiment, search }: Study): Factor[] {
  const added = factorsThatAre(experiment, 'kept', 'fixed').filter(
    ({ card }) =>
      !touchesAny([card], search.settings.gated) &&
      card.shape === 'adds' &&
      card.kind !== 'examples' &&
      card.kind !== 'fold',
  );
  const groups = (search.settings.proposals?.folds ?? []).map((id) =>
    added.filter(({ card }) => card.artifacts.join() === id),
  );
  return (experiment.yields.fold ? undefined : groups.find(({ length }) => length >= FEWEST_TO_FOLD)) ?? [];
}

function callsForFold(study: Study): number {
  const { horizon, tasks } = study.scale;
  const pairs = Math.floor(Math.min((TIDYING_SHARE * horizon) / 2, tasks));
  return pairs >= Math.min(FEWEST_PAIRS_FOR_FOLD, tasks) && foldable(study).length > 0 ? 1 + 2 * pairs : 0;
}

/** The proposer says in one text what the kept instructions say. That is committed if it does no worse, pair by pair. */
export async function fold(study: Study, ended: Awaiter): Promise<void> {
  const [folded, pairs] = [foldable(study), (Math.min(callsForFold(study), study.callsLeft) - 1) >> 1];
  const artifact = folded[0]?.card.artifacts[0];
  if (artifact === undefined || pairs < Math.min(FEWEST_PAIRS_FOR_FOLD, study.scale.tasks)) return;
  const cards = folded.map(({ card }) => card.id);
  await ended([
    study.propose({
      kind: 'fold',
      artifact,
      cards,
      turn: 0,
      failures: [],
      successes: [],
      mostSeen: 0,
      tried: [],
    }),
  ]);
  const candidate = factorsThatAre(study.experiment, 'live').find(({ card }) => card.kind === 'fold');
  if (candidate === undefined) return;

  const { tasks } = await takeInTurn(study, pairs);
  let tally = EMPTY_TALLY;
  // A fold that has lost the point shows it on the first few tasks.
  for (const some of [tasks.splice(0, Math.max(FEWEST_PAIRS_FOR_FOLD / 2, pairs >> 2)), tasks]) {
    if (tally.pairs > 0 && (effectOf(estimateOf(tally))?.interval[1] ?? 0) < 0) break;
    const variants = [variantOf([], some), variantOf([candidate], some)];
    const [before = [], after = []] = await scoresOf(study, ended, variants);
    if (candidate.standing !== 'live' || Math.min(before.length, after.length) < some.length) return;
    tally = after.reduce(
      (sofar, { score }, index) => addPair(sofar, before[index]?.score ?? 0, score),
      tally,
    );
  }
  candidate.measured = estimateOf(tally);
  if (tally.after >= tally.before) land(study, [candidate], candidate.measured);
  else study.drop(candidate, 'rejected', 'it scored lower than the edits that it folds');
}

function prunable({ experiment, credit }: Study): Factor[] {
  const kept = factorsThatAre(experiment, 'kept');
  return credit.isQuiet && kept.length > 1 ? kept : [];
}

/** The calls that the search must leave for `prune` and `fold`. */
export function callsForTidying(study: Study): number {
  const { length } = prunable(study);
  return callsForFold(study) + (length > 0 ? 2 * (length + tasksChecked(study)) : 0);
}

function tasksChecked({ scale }: Study): number {
  return Math.floor(Math.min(scale.tasks, (TIDYING_SHARE * scale.horizon) / 4));
}

/**
 * A quiet agent shows at once which edits are needless: their own tasks pass without them, or they have none and showed no
 * gain. True if other tasks needed one of those after all, which may make more of the rest needless.
 */
export async function prune(study: Study, ended: Awaiter): Promise<boolean> {
  const { search } = study;
  const kept = prunable(study).sort((a, b) => (a.measured?.gain ?? 0) - (b.measured?.gain ?? 0));
  const checked = tasksChecked(study);
  const canPay = (calls: number): boolean => study.callsLeft - callsForFold(study) >= calls + checked;
  const passing = async (factors: Factor[], leftOut: (index: number) => Factor[]): Promise<Factor[]> => {
    if (!canPay(factors.length)) return [];
    const trials = factors.map(({ card }, index) => variantOf(leftOut(index), [card.task ?? 0]));
    const own = await scoresOf(study, ended, trials);
    return factors.filter((_, index) => (own[index]?.[0]?.score ?? 0) >= search.settings.solvedAt);
  };

  const specific = kept.filter(({ card }) => card.task !== undefined);
  const spare = await passing(specific, (index) => specific.slice(index, index + 1));
  // One at a time, so that of two that do the same, one stays.
  const surplus = spare.slice(0, 1);
  for (const factor of spare.slice(1)) surplus.push(...(await passing([factor], () => [...surplus, factor])));
  const needless = kept.filter((factor) =>
    specific.includes(factor)
      ? surplus.includes(factor)
      : ((factor.measured && effectOf(factor.measured)?.interval[0]) ?? 0) <= 0,
  );
  if (needless.length === 0 || !canPay(0)) return false;
  const unneeded = await notNeededElsewhere(study, ended, needless);
  if (unneeded === undefined || search.isOver === 'ended' || search.guidance.ending === 'budget')
    return false;
  for (const factor of needless) if (!unneeded.includes(factor)) factor.standing = 'fixed';
  if (unneeded.length > 0) takeBack(study, unneeded);
  return unneeded.length < needless.length;
}

/**
 * The head must do as well without them all. While it doesn't, the one that wins most of the lost tasks back stays.
 * Undefined if the calls ran out first.
 */
async function notNeededElsewhere(
  study: Study,
  ended: Awaiter,
  needless: Factor[],
): Promise<Factor[] | undefined> {
  const checked = tasksChecked(study);
  const scoresWithout = async (sets: Factor[][], tasks: number[]): Promise<number[][]> => {
    if (study.callsLeft - callsForFold(study) < sets.length * tasks.length) return [];
    const results = await scoresOf(
      study,
      ended,
      sets.map((factors) => variantOf(factors, tasks)),
    );
    return results.some(({ length }) => length < tasks.length)
      ? []
      : results.map((each) => each.map(({ score }) => score));
  };
  let tasks = range(checked).map((index) => Math.floor((index * study.scale.tasks) / checked));
  let [scores] = await scoresWithout([needless], tasks);
  if (scores === undefined) return undefined;
  let [wanted] = sum(scores) < checked ? await scoresWithout([[]], tasks) : [scores];

  while (scores && wanted) {
    if (sum(scores) >= sum(wanted)) return needless;
    const isLost = scores.map((score, at) => score < (wanted?.[at] ?? 0));
    [tasks, wanted] = [tasks.filter((_, at) => isLost[at]), wanted.filter((_, at) => isLost[at])];
    const options = needless.map((_, index) => needless.toSpliced(index, 1));
    const totals = (await scoresWithout(options, tasks.slice(0, LOST_TASKS_TRIED))).map(sum);
    if (totals.length === 0) break;
    // They are in order of strength, and a tie goes to the stronger.
    needless = options[totals.lastIndexOf(Math.max(...totals))] ?? [];
    if (needless.length === 0) return needless;
    [scores] = await scoresWithout([needless], tasks);
  }
  return undefined;
}

/** Each variant's results, spread over the slots. */
export async function scoresOf(
  study: Study,
  ended: Awaiter,
  variants: readonly Variant[],
): Promise<TaskResult[][]> {
  const calls = sum(variants.map(({ tasks }) => tasks.length));
  const size = Math.max(1, Math.min(study.tuning.stepCalls, Math.ceil(calls / study.search.budget().slots)));
  const steps = variants.map(({ edits, tasks }) =>
    chunks(tasks, size).map((some) => study.rollOut([{ edits, tasks: some }])),
  );
  const logs = new Map(
    (await ended(steps.flat())).filter(hasRollouts).map(({ step, log }) => [step.number, resultsIn(log)]),
  );
  return steps.map((numbers) => numbers.flatMap((number) => logs.get(number) ?? []));
}
