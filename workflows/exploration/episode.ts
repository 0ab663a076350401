import type { TrainingResult } from '../../activities/rollouts/roll-out';
import { lagBehind, type Head } from '../../core/artifacts/artifact';
import { callsPerBatch } from '../../core/budget/cost-model';
import { range } from '../../core/collections';
import { required } from '../../core/errors';
import { settle, touchesAny, type Card } from '../../core/merge/card';
import { pullArm, rewardArm } from '../../core/search/bandit';
import { positionsIn } from '../../core/search/clusters';
import { sampleTasks, type SamplingRequest } from '../../core/search/sampling';
import { isDeterministic } from '../../core/trial/determinism';
import { screenCalls } from '../../core/trial/screen';
import type { Explorer } from './explorer';

/** Work that is nearer to a card goes first, so that paid proposals aren't stranded when the budget ends. */
const RANK = { screen: 0, propose: 1, rollOut: 2 };
/** While the agent may be deterministic, one training task in this many is rolled out a second time. */
const SPOT_CHECK_EVERY = 16;

interface Episode {
  explorer: Explorer;
  head: Head;
  artifact: string;
  /** With `parallel: section`: the episode owns section `turn` mod S. */
  turn: number;
  /** With `parallel: cluster`. */
  choice?: ReturnType<typeof pullArm>;
  mayGiveUp?: () => boolean;
}

/** rollout → score → propose → screen → evidence cards, for a batch of training tasks. */
export async function runEpisode(explorer: Explorer, mayGiveUp?: () => boolean): Promise<void> {
  const {
    guidance: { head, editable },
    memory,
    input: { settings, clusters },
  } = explorer;
  const number = memory.episodes++;
  const choice = clusters && pullArm(memory.arms, clusters.length, editable);
  const artifact = choice?.artifact ?? required(editable[number % editable.length], 'editable artifact');
  const episode: Episode = {
    explorer,
    head,
    artifact,
    turn: Math.floor(number / editable.length),
    choice,
    mayGiveUp,
  };
  explorer.episodes++;

  const results = await rollOut(episode);
  // In a pipeline each failure names its own stage, which may be frozen or have cards enough.
  const failures = results.filter(
    ({ score, blamed = artifact }) => score < settings.solvedAt && editable.includes(blamed),
  );
  // The lag budget: failures of a head that is long gone aren't worth a proposal.
  const isCurrent = lagBehind(explorer.guidance.head, head) <= settings.lag;
  const filed = failures.length > 0 && isCurrent ? await file(episode, await propose(episode, failures)) : 0;

  if (choice && results.length > 0) rewardArm(choice.arm, Math.min(1, filed));
  explorer.episodes--;
}

/** An L1 card goes to the pool unscreened, since no rollout of it may run outside the gate. */
async function file(episode: Episode, cards: Card[]): Promise<number> {
  const { edits, input } = episode.explorer;
  const gated = cards.filter((card) => touchesAny([card], input.settings.gated));
  for (const card of gated) {
    edits.release(card.edit, true);
    episode.explorer.findings.cards.push({ ...card, unscreened: true });
  }
  const others = cards.filter((card) => !gated.includes(card));
  return gated.length + (others.length > 0 ? await screen(episode, others) : 0);
}

async function rollOut({ explorer, head, choice, mayGiveUp }: Episode): Promise<TrainingResult[]> {
  const { lease, memory, input } = explorer;
  const count = Math.min(callsPerBatch(lease.costs, 'rollout'), explorer.guidance.episodeTasks);
  const request = {
    count,
    size: input.sizes.train,
    cursor: memory.cursor,
    seed: input.settings.seed,
    recent: memory.recent,
  };
  memory.cursor += count;
  const tasks = choice
    ? positionsIn(input.clusters ?? [], choice.cluster, choice.arm.cursor, count)
    : await chooseTasks(explorer, request);
  if (choice) choice.arm.cursor += tasks.length;
  if (tasks.length === 0) return [];

  const deterministic = isDeterministic(memory.repeats);
  const spotChecks =
    memory.repeats.disagreements > 0
      ? []
      : range(tasks.length).filter(
          (index) => (request.cursor + index) % SPOT_CHECK_EVERY === SPOT_CHECK_EVERY - 1,
        );
  const batch = await lease.spend({
    kind: 'rollout',
    calls: tasks.length + spotChecks.length,
    rank: RANK.rollOut,
    mayGiveUp,
    run: (terms) =>
      explorer.activities.rollOut({ ...input.scope, terms, head, tasks, spotChecks, deterministic }),
  });
  if (batch === undefined) return [];
  explorer.recordRollouts(head, batch.results);
  explorer.recordRepeats(batch.repeats);
  return batch.results;
}

async function chooseTasks(explorer: Explorer, request: SamplingRequest): Promise<number[]> {
  const { settings, scope } = explorer.input;
  if (settings.policies.sampling !== 'module') return sampleTasks(settings.policies.sampling, request);
  return (await explorer.lease.consult(() => explorer.activities.chooseTasks({ ...scope, request }))) ?? [];
}

async function propose(
  { explorer, head, artifact, turn, mayGiveUp }: Episode,
  failures: TrainingResult[],
): Promise<Card[]> {
  const context = explorer.shareFailures(head, failures);
  const refused = [...explorer.memory.refused, ...explorer.guidance.refused];
  const proposed = await explorer.lease.spend({
    kind: 'proposal',
    calls: failures.length,
    rank: RANK.propose,
    mayGiveUp,
    run: (terms) =>
      explorer.activities.propose({
        ...explorer.input.scope,
        terms,
        head,
        artifact,
        turn,
        failures,
        context,
        refused,
      }),
  });
  const cards = proposed?.cards ?? [];
  const admitted = cards.filter((card) => explorer.edits.admit(card.edit));
  const duplicates = cards.filter((card) => !admitted.includes(card));
  explorer.recordRefusals(proposed?.refusals ?? []);
  explorer.findings.settlements.push(
    ...settle(duplicates, 'duplicate', 'the same edit was being tried, or had been'),
  );
  explorer.findings.newEdits += admitted.length;
  return admitted;
}

/** Returns how many passed. */
async function screen({ explorer, head, mayGiveUp }: Episode, cards: Card[]): Promise<number> {
  const deterministic = isDeterministic(explorer.memory.repeats);
  const screened = await explorer.lease.spend({
    kind: 'rollout',
    calls: cards.length * screenCalls(deterministic),
    rank: RANK.screen,
    mayGiveUp,
    run: (terms) =>
      explorer.activities.screen({ ...explorer.input.scope, terms, head, cards, deterministic }),
  });

  for (const [index, card] of cards.entries()) {
    const result = screened?.[index];
    explorer.edits.release(card.edit, result?.passed ?? false);
    if (result) explorer.recordRepeats(result.repeats);
    if (result?.passed) explorer.findings.cards.push({ ...card, gain: result.gain });
    else if (result) explorer.recordRefusals(settle([card], 'screened-out', result.reason));
    else explorer.findings.settlements.push(...settle([card], 'untried', 'its screen was cut short'));
  }
  return (screened ?? []).filter(({ passed }) => passed).length;
}
