import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { touchedBy } from '../../core/artifacts/diff';

import type { Paid } from '../../core/budget/metering';
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Card, CardRecord, Settlement } from '../../core/merge/card';
import { shortHash } from '../../core/names';
import type { Briefing, Evidence } from '../../core/search/proposer-prompts';
import { sectionOf } from '../../core/search/spreading';
import { publicTask } from '../../core/tasks/task';
import { readSummary } from '../../infra/runs/journal';
import { hashValue } from '../../infra/store/hashing';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import type { TrainingResult } from '../rollouts/roll-out';
import { readContents } from '../runs/run-context';
import type { Services } from '../services';
import { draft } from './draft';

interface Failures {
  head: Head;
  artifact: string;
  turn: number;
  failures: TrainingResult[];
  /** Recent cards that came to nothing. */
  refused: Settlement[];
  /** Other recent failures, which help a model to see what is general. */
  context: TrainingResult[];
}

/** Asks for one proposal for each failure, and refuses those that needn't be rolled out to be refused. */
export function propose(
  services: Services,
  input: PaidInput<Failures>,
): Promise<Paid<{ cards: Card[]; refusals: Settlement[] }>> {
  const { head } = input;
  const proposed = { cards: [] as Card[], refusals: [] as Settlement[] };
  return paidStep(services, input, proposed, async (step) => {
    const { spec, archive } = step;
    const contents = await readContents(step, snapshotOf(head));
    for (const [index, failure] of input.failures.entries()) {
      const artifact = failure.blamed ?? input.artifact;
      const context =
        spec.proposer?.kind === 'model'
          ? input.context.filter(({ task, blamed }) => task !== failure.task && blamed === failure.blamed)
          : [];
      const evidence = await Promise.all([failure, ...context].map((result) => evidenceOf(step, result)));
      const { parallel, sections } = spec.settings;
      const section =
        parallel === 'section'
          ? sectionOf(
              required(spec.artifacts[artifact], artifact),
              contents[artifact] ?? '',
              sections,
              input.turn,
            )
          : undefined;
      const briefing = { tried: await triedFor(step, artifact, input.refused), section };
      const proposalId = hashValue([input.terms.payer, index]);
      const { proposal, result } = await draft(step, {
        id: proposalId,
        artifact,
        contents,
        evidence,
        briefing,
      });

      const record: CardRecord = {
        run: spec.id,
        proposalId,
        base: head,
        taskIds: evidence.map(({ task }) => task.id),
        proposal,
        result,
      };
      const id = await archive.putValue(record);

      if ('refused' in result) proposed.refusals.push({ card: id, outcome: result.refused });
      else {
        const [edit, artifacts] = [shortHash(hashValue(result)), touchedBy(result)];
        proposed.cards.push({
          id,
          edit,
          artifacts,
          breaking: result.breaking,
          base: head,
          task: failure.task,
          gain: 0,
          tries: 0,
        });
      }
    }
  });
}

async function evidenceOf({ archive, tasks }: Step, result: TrainingResult): Promise<Evidence> {
  const { output, score, feedback } = required(
    await readSummary(archive, result.rollout),
    `rollout ${result.rollout}`,
  );
  return { task: publicTask(await tasks.task('train', result.task)), output, score, feedback };
}

async function triedFor(
  { archive }: Step,
  artifact: string,
  refused: readonly Settlement[],
): Promise<Briefing['tried']> {
  const tried: Briefing['tried'] = [];
  for (const { card, outcome, reason } of refused) {
    const { proposal, result } = await archive.value<CardRecord>(card);
    const text = own(proposal.texts, artifact);
    if (text !== undefined)
      tried.push({ proposal: text, outcome, reason: 'reason' in result ? result.reason : reason });
  }
  return tried;
}
