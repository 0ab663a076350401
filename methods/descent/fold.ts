// Folds the instructions that the run has added into one text, which makes a prompt that one would ship.
import { sum } from 'es-toolkit/math';
import { touchesAny } from '../../core/merge/card';
import { isCost } from '../../core/scorers/measures';
import type { TaskResult } from '../../core/search/search';
import { effectOf, estimateOf } from '../../core/statistics/effect';
import { addPair, EMPTY_TALLY } from '../../core/statistics/tally';
import { variantOf } from './design';
import { factorsThatAre, type Factor } from './experiment';
import { failingRows } from './must-pass';
import { scoresOf, type Awaiter } from './scores';
import { land } from './selection';
import type { Study } from './study';
import { takeInTurn } from './tasks';

const FEWEST_TO_FOLD = 3;
export const TIDYING_SHARE = 0.12;
const FEWEST_PAIRS_FOR_FOLD = 16;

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

export function callsForFold(study: Study): number {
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
  const pairsRun: [TaskResult | undefined, TaskResult][] = [];
  // A fold that has lost the point shows it on the first few tasks.
  for (const some of [tasks.splice(0, Math.max(FEWEST_PAIRS_FOR_FOLD / 2, pairs >> 2)), tasks]) {
    if (tally.pairs > 0 && (effectOf(estimateOf(tally))?.interval[1] ?? 0) < 0) break;
    const variants = [variantOf([], some), variantOf([candidate], some)];
    const [before = [], after = []] = await scoresOf(study, ended, variants);
    if (candidate.standing !== 'live' || Math.min(before.length, after.length) < some.length) return;
    for (const [index, result] of after.entries()) pairsRun.push([before[index], result]);
    tally = after.reduce(
      (sofar, { score }, index) => addPair(sofar, before[index]?.score ?? 0, score),
      tally,
    );
  }
  candidate.measured = estimateOf(tally);
  const fault =
    tally.after < tally.before
      ? 'it scored lower than the edits that it folds'
      : await faultOf(study, ended, candidate, pairsRun);
  if (fault === undefined) land(study, [candidate], candidate.measured);
  else study.drop(candidate, 'rejected', fault);
}

/** A fold can't be taken back, so it must do no worse in anything that is held either. */
async function faultOf(
  study: Study,
  ended: Awaiter,
  candidate: Factor,
  pairs: readonly [before: TaskResult | undefined, after: TaskResult][],
): Promise<string | undefined> {
  const worse = Object.keys(study.hold).find((name) => {
    const change = sum(
      pairs.map(([before, after]) => (after.held?.[name] ?? 0) - (before?.held?.[name] ?? 0)),
    );
    return isCost(name) ? change > 0 : change < 0;
  });
  if (worse !== undefined) return `it is worse in ${worse} than the edits that it folds`;
  const rows = study.search.settings.objectives?.mustPass ?? 0;
  if (rows > study.callsLeft) return 'no calls were left to check it on the rows that must pass';
  return (await failingRows(study, ended, [candidate])).length > 0
    ? 'it fails a row that must pass'
    : undefined;
}
