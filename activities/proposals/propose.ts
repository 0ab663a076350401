import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { touchedBy } from '../../core/artifacts/diff';
import { vetProposal } from '../../core/artifacts/vetting';
import type { Paid } from '../../core/budget/metering';
import { required } from '../../core/errors';
import type { Card, CardRecord, Settlement } from '../../core/merge/card';
import { shortHash } from '../../core/names';
import type { Evidence } from '../../core/search/proposer-prompts';
import { publicTask } from '../../core/tasks/task';
import { readSummary } from '../../infra/runs/journal';
import { hashValue } from '../../infra/store/hashing';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import type { TrainingResult } from '../rollouts/roll-out';
import { readContents } from '../runs/run-context';
import type { Services } from '../services';
import { askProposer } from './proposers';

interface Failures {
  head: Head;
  artifact: string;
  failures: TrainingResult[];
  /** Other recent failures, which help a model to see what is general. */
  context: TrainingResult[];
}

/** Asks for one proposal for each failure, and refuses those that needn't be rolled out to be refused. */
export function propose(
  services: Services,
  input: PaidInput<Failures>,
): Promise<Paid<{ cards: Card[]; refusals: Settlement[] }>> {
  const { head, artifact } = input;
  const proposed = { cards: [] as Card[], refusals: [] as Settlement[] };
  return paidStep(services, input, proposed, async (step) => {
    const { spec, archive } = step;
    const contents = await readContents(step, snapshotOf(head));
    for (const [index, failure] of input.failures.entries()) {
      const context =
        spec.proposer?.kind === 'model' ? input.context.filter(({ task }) => task !== failure.task) : [];
      const evidence = await Promise.all([failure, ...context].map((result) => evidenceOf(step, result)));
      const proposalId = hashValue([input.terms.payer, index]);
      const answer = await askProposer(step, { id: proposalId, artifact, contents, evidence });

      const unquotable = spec.allowExamples ? [] : evidence.map(({ task }) => task.input);
      const result = 'refused' in answer ? answer : vetProposal(answer, contents, spec.artifacts, unquotable);
      const proposal = 'refused' in answer ? { texts: {}, breaking: false } : answer;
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
