import { lagBehind } from '../../core/artifacts/artifact';
import { range } from '../../core/collections';
import { required } from '../../core/errors';
import { pullArm, rewardArm } from '../../core/search/bandit';
import { positionsIn } from '../../core/search/clusters';
import { tasksInEpisode, type EpisodeLog, type EpisodePlan } from '../../core/search/episode';
import { countUnprobed, takeProbationers } from '../../core/search/probation';
import { sampleTasks } from '../../core/search/sampling';
import { repeatabilityOf } from '../../core/trial/determinism';
import { fewestCallsForCard, screenCalls } from '../../core/trial/screen';
import type { Explorer } from './explorer';

/** While the agent may be deterministic, one training task in this many is rolled out a second time. */
const SPOT_CHECK_EVERY = 16;

type Choice = ReturnType<typeof pullArm>;

/** Some training tasks, taken from rollout to evidence cards in one slot. */
export async function runEpisode(explorer: Explorer, mayGiveUp?: () => boolean): Promise<void> {
  const { lease, memory, input } = explorer;
  const number = memory.episodes++;
  const { editable } = explorer.guidance;
  const choice = input.clusters && pullArm(memory.arms, input.clusters.length, editable);
  explorer.episodes++;
  const { tasks, spotChecks } = await chooseTasks(explorer, choice);

  // It is planned once it has a slot, and so on the newest head.
  let plan: EpisodePlan | undefined;
  const planNow = (): EpisodePlan => ({
    number,

    concurrency: explorer.guidance.concurrency,
    tasks,
    spotChecks,
    artifact: choice?.artifact ?? required(editable[number % editable.length], 'editable artifact'),
    editable,
    turn: Math.floor(number / editable.length),
    head: explorer.guidance.head,
    blocked: explorer.guidance.blocked,
    repeatability: repeatabilityOf(memory.repeats),
    mayPropose: countUnprobed(explorer.guidance.probationers, memory.probes) < explorer.guidance.mostUnprobed,
    probationers: takeProbationers(explorer.guidance.probationers, memory.probes),
    refused: [...memory.refused, ...explorer.guidance.refused],
    context: explorer.latestFailures(),
  });
  let calls = 0;
  const log =
    tasks.length === 0
      ? undefined
      : await lease.spend<EpisodeLog>({
          kind: 'rollout',
          calls:
            Math.ceil(tasks.length * memory.callsPerTask) + 2 * screenCalls(repeatabilityOf(memory.repeats)),
          fewestCalls: fewestCallsForCard(repeatabilityOf(memory.repeats)),
          rank: 1,
          mayGiveUp,
          // A card doesn't wait for more budget. And by the lag budget, failures of an old head aren't worth a proposal.
          isObsolete: ({ inScreen, cards }, halt) =>
            !inScreen &&
            (halt === 'short'
              ? cards.length > 0
              : lagBehind(explorer.guidance.head, plan?.head ?? {}) > input.settings.lag),
          async run(terms) {
            const paid = await explorer.activities.explore({
              ...input.scope,
              terms,
              plan: (plan ??= planNow()),
            });
            ({ calls } = paid.usage);
            return paid;
          },
        });
  if (log && plan) explorer.record(plan, log, calls);
  if (choice && log?.results.length)
    rewardArm(choice.arm, Math.min(1, log.cards.length + log.seconded.length));
  explorer.episodes--;
}

async function chooseTasks(
  { lease, memory, input, guidance, activities }: Explorer,
  choice: Choice | undefined,
): Promise<Pick<EpisodePlan, 'tasks' | 'spotChecks'>> {
  const { settings, scope, sizes, clusters = [] } = input;
  const count = tasksInEpisode(guidance, memory, lease.costs, input);
  const request = {
    count,
    size: sizes.train,
    cursor: memory.cursor,
    seed: settings.seed,
    recent: memory.recent,
  };
  memory.cursor += count;
  const tasks = choice
    ? positionsIn(clusters, choice.cluster, choice.arm.cursor, count)
    : settings.policies.sampling === 'module'
      ? ((await lease.consult(() => activities.chooseTasks({ ...scope, request }))) ?? [])
      : sampleTasks(settings.policies.sampling, request);
  if (choice) choice.arm.cursor += tasks.length;
  const isChecked = (index: number): boolean =>
    repeatabilityOf(memory.repeats) !== 'noisy' &&
    (request.cursor + index) % SPOT_CHECK_EVERY === SPOT_CHECK_EVERY - 1;
  return { tasks, spotChecks: range(tasks.length).filter(isChecked) };
}
