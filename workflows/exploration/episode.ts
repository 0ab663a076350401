import type { TrainingResult } from '../../activities/rollouts/roll-out';
import { lagBehind, type Head } from '../../core/artifacts/artifact';
import { callsPerBatch } from '../../core/budget/cost-model';
import { range } from '../../core/collections';
import { required } from '../../core/errors';
import { settle, type Card } from '../../core/merge/card';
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
  mayGiveUp?: () => boolean;
}

/** rollout → score → propose → screen → evidence cards, for a batch of training tasks. */
export async function runEpisode(explorer: Explorer, mayGiveUp?: () => boolean): Promise<void> {
  const { editable, solvedAt, lag } = explorer.input.settings;
  const artifact = required(editable[explorer.memory.episodes++ % editable.length], 'editable artifact');
  const episode: Episode = { explorer, head: explorer.guidance.head, artifact, mayGiveUp };
  explorer.episodes++;

  const results = await rollOut(episode);
  const failures = results.filter((result) => result.score < solvedAt);
  // The lag budget: failures of a head that is long gone aren't worth a proposal.
  if (failures.length > 0 && lagBehind(explorer.guidance.head, episode.head) <= lag) {
    const cards = await propose(episode, failures);
    if (cards.length > 0) await screen(episode, cards);
  }
  explorer.episodes--;
}

async function rollOut({ explorer, head, mayGiveUp }: Episode): Promise<TrainingResult[]> {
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
  const tasks = await chooseTasks(explorer, request);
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
  { explorer, head, artifact, mayGiveUp }: Episode,
  failures: TrainingResult[],
): Promise<Card[]> {
  const context = explorer.shareFailures(head, failures);
  const proposed = await explorer.lease.spend({
    kind: 'proposal',
    calls: failures.length,
    rank: RANK.propose,
    mayGiveUp,
    run: (terms) =>
      explorer.activities.propose({ ...explorer.input.scope, terms, head, artifact, failures, context }),
  });
  const cards = proposed?.cards ?? [];
  const admitted = cards.filter((card) => explorer.edits.admit(card.edit));
  const duplicates = cards.filter((card) => !admitted.includes(card));
  explorer.findings.settlements.push(...(proposed?.refusals ?? []), ...settle(duplicates, 'duplicate'));
  explorer.findings.newEdits += admitted.length;
  return admitted;
}

async function screen({ explorer, head, mayGiveUp }: Episode, cards: Card[]): Promise<void> {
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
    else if (result) explorer.findings.settlements.push(...settle([card], 'screened-out', result.reason));
    else explorer.findings.settlements.push(...settle([card], 'untried', 'its screen was cut short'));
  }
}
