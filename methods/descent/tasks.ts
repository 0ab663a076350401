// Which tasks to roll out next.
import { clamp, sum } from 'es-toolkit/math';
import { range } from '../../core/collections';
import type { Random } from '../../core/random';
import { positionsIn } from '../../core/search/clusters';
import { pullCluster } from './bandit';
import type { TaskCredit } from './credit';
import { MOST_PER_TASK } from './scale';
import type { Study } from './study';
import type { Tuning } from './tuning';

function isFirstPass({ experiment: { counts }, scale }: Study): boolean {
  return counts.train + counts.validation < scale.tasks;
}

/** From 0 to 1. Where edits seldom fix even their own task, neither a probe nor any other single task says much of one. */
export function worthOfProbes({ credit, tuning }: Study): number {
  return Math.min(1, (credit.fixRate / tuning.ampleFixes) ** 2);
}

/** A task that all variants pass, or all fail, shows nothing of the edits. */
function asBorderline({ passes, rollouts }: TaskCredit, { focus, familiarity }: Tuning): number {
  const variance = ((passes + 1 / 2) * (rollouts - passes + 1 / 2)) / (rollouts + 1) / (rollouts + 2);
  return variance ** focus / (1 + familiarity * rollouts);
}

/** A few more rollouts would show whether the edit that it points to does fix it. */
function asLead({ lead, level, rollouts }: TaskCredit, { focus }: Tuning): number {
  return rollouts > MOST_PER_TASK ? 0 : (lead * (1 - clamp(level, 0.05, 0.95)) ** 2) ** focus;
}

/** Half are taken in turn, until every row has been. The rest go where a change would show. */
export async function chooseTasks(
  study: Study,
  count: number,
  random: Random,
): Promise<{ tasks: number[]; cluster?: number }> {
  const { search, credit, tuning } = study;
  const hasPolicy = search.clusters !== undefined || search.settings.policies.sampling !== 'round-robin';
  const share =
    credit.tasks.size < 2 * count ? 1 : isFirstPass(study) || hasPolicy || credit.isQuiet ? 1 / 2 : 1 / 8;
  const inTurn = await takeInTurn(study, Math.floor(count * share + random()));

  const followsLeads =
    random() < tuning.following * worthOfProbes(study) &&
    [...credit.tasks.values()].some((each) => asLead(each, tuning) > 0);
  const weighed = [...credit.tasks].map(([task, each]) => ({
    task,
    weight: followsLeads ? asLead(each, tuning) : asBorderline(each, tuning),
  }));
  const total = sum(weighed.map(({ weight }) => weight));
  const telling = range(count - inTurn.tasks.length).map(() => {
    let left = random() * total;
    return weighed.find(({ weight }) => (left -= weight) < 0)?.task ?? 0;
  });
  return { ...inTurn, tasks: [...inTurn.tasks, ...telling] };
}

/** Training and validation tasks keep pace with each other. The run's policy chooses among the training ones. */
export async function takeInTurn(
  { search, experiment }: Study,
  count: number,
): Promise<{ tasks: number[]; cluster?: number }> {
  const { sizes, clusters, settings } = search;
  const { counts, recent, arms } = experiment;
  const cursor = counts.train;
  const validation: number[] = [];
  for (let taken = 0; taken < count; taken++) {
    if ((counts.validation + 1) * sizes.train > counts.train * sizes.validation) counts.train++;
    else validation.push(sizes.train + (counts.validation++ % sizes.validation));
  }
  const wanted = count - validation.length;
  if (wanted === 0) return { tasks: validation };
  if (clusters === undefined) {
    const request = { count: wanted, size: sizes.train, cursor, seed: settings.seed, recent };
    return { tasks: [...(await search.sample(request)), ...validation] };
  }
  const { cluster, arm } = pullCluster(arms, clusters.length);
  const tasks = positionsIn(clusters, cluster, arm.cursor, wanted);
  arm.cursor += tasks.length;
  return { tasks: [...tasks, ...validation], cluster };
}
