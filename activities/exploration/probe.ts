import { snapshotOf, type Snapshot } from '../../core/artifacts/artifact';
import { overwrites } from '../../core/artifacts/diff';
import { resolveConflicts, type Contender } from '../../core/merge/conflict';
import type { EpisodeLog, EpisodePlan, TrainingResult } from '../../core/search/episode';
import { freshDraw } from '../../core/trial/draws';
import { SCREENS, type Screen } from '../../core/trial/screen';
import { diffOf } from '../library/cards';
import type { Step } from '../metering/paid-step';
import { rollout } from '../rollouts/rollout';
import { readContents } from '../runs/run-context';
import { screenPairs, snapshotWith } from './screen';

type Group = (Contender & { edit: string })[];
type Failure = TrainingResult & { index: number };

/** Rival rewrites of one text can't be tried together, so each gets a turn of its own. */
const GROUPS_PER_FAILURE = 3;
/** Most groups fix nothing, and end here after one rollout. */
const GLANCES = 2;
const GROUP_SCREEN: Screen = { mostPairs: 2, netWins: 1 };
const HALVING = { mostPairs: 4, lead: 2 };

/** Tries cards on probation on a task that has just failed. True if one of them fixes it, which seconds that card. */
export async function probe(
  step: Step,
  plan: EpisodePlan,
  failure: Failure,
  log: EpisodeLog,
): Promise<boolean> {
  let left = await applicable(step, plan, failure, log);
  for (let turn = 0; turn < GROUPS_PER_FAILURE && left.length > 0; turn++) {
    const { winners: group, losers } = resolveConflicts(left);
    log.probed.push(...group.map(({ edit }) => edit));
    const fix = await findFix(step, plan, failure, group, turn);
    if (fix !== undefined) return log.seconded.push(fix) > 0;
    left = losers.map(({ loser }) => loser);
  }
  return false;
}

async function applicable(step: Step, plan: EpisodePlan, failure: Failure, log: EpisodeLog): Promise<Group> {
  const contents = await readContents(step, snapshotOf(plan.head));
  const group: Group = [];
  for (const card of plan.probationers) {
    if (card.task === failure.task || [...log.seconded, ...log.outdated].includes(card.edit)) continue;
    const diff = await diffOf(step, card);
    if (overwrites(contents, diff, step.spec.artifacts)) log.outdated.push(card.edit);
    else group.push({ edit: card.edit, diff, gain: 0 });
  }
  return group;
}

/** If the group beats the head, it is halved down to one card, which must then pass a whole screen on fresh draws. */
async function findFix(
  step: Step,
  { head }: EpisodePlan,
  failure: Failure,
  whole: Group,
  turn: number,
): Promise<string | undefined> {
  const task = await step.tasks.task('train', failure.task);
  let draws = 0;
  const nextDraw = () => freshDraw(step.meter.terms.payer, 'probe', failure.index, turn, draws++);
  const snapshotFor = (group: Group): Promise<Snapshot> =>
    snapshotWith(
      step,
      head,
      group.map(({ diff }) => diff),
    );
  const scoreOf = async (group: Group): Promise<number> =>
    (await rollout(step, await snapshotFor(group), task, nextDraw())).score;
  const beatsHead = async (group: Group, screen: Screen): Promise<boolean> =>
    (
      await screenPairs(step, screen, {
        before: snapshotOf(head),
        after: await snapshotFor(group),
        task,
        drawFor: nextDraw,
      })
    ).passed;

  for (let glance = 0; glance < GLANCES; glance++)
    if ((await scoreOf(whole)) <= failure.score) return undefined;
  if (whole.length > 1 && !(await beatsHead(whole, GROUP_SCREEN))) return undefined;
  let group = whole;
  while (group.length > 1) {
    const [first, second] = [group.slice(0, group.length >> 1), group.slice(group.length >> 1)];
    let lead = 0;
    for (let pair = 0; pair < HALVING.mostPairs && Math.abs(lead) < HALVING.lead; pair++)
      lead += Math.sign((await scoreOf(first)) - (await scoreOf(second)));
    group = lead >= 0 ? first : second;
  }
  return (await beatsHead(group, SCREENS.noisy)) ? group[0]?.edit : undefined;
}
