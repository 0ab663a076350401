import { snapshotOf } from '../../core/artifacts/artifact';
import { touchedBy } from '../../core/artifacts/diff';
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Card, CardRecord, Settlement } from '../../core/merge/card';
import { shortHash } from '../../core/names';
import type { EpisodePlan, TrainingResult } from '../../core/search/episode';
import type { Briefing, Evidence } from '../../core/search/proposer-prompts';
import { sectionOf } from '../../core/search/spreading';
import { publicTask } from '../../core/tasks/task';
import { readSummary } from '../../infra/runs/journal';
import { hashValue } from '../../infra/store/hashing';
import { type Step } from '../metering/paid-step';
import { readContents } from '../runs/run-context';
import { draft } from './draft';

/** Asks for one proposal for a failure, and refuses it if that takes no rollout. */
export async function propose(
  step: Step,
  plan: EpisodePlan,
  failure: TrainingResult,
  index: number,
): Promise<Card | Settlement> {
  const { spec, archive } = step;
  const { head } = plan;
  const artifact = failure.blamed ?? plan.artifact;
  const contents = await readContents(step, snapshotOf(head));
  const context =
    spec.proposer?.kind === 'model'
      ? plan.context.filter(({ task, blamed }) => task !== failure.task && blamed === failure.blamed)
      : [];
  const evidence = await Promise.all([failure, ...context].map((result) => evidenceOf(step, result)));
  const { parallel, sections } = spec.settings;
  const section =
    parallel === 'section'
      ? sectionOf(required(spec.artifacts[artifact], artifact), contents[artifact] ?? '', sections, plan.turn)
      : undefined;
  const briefing = { tried: await triedFor(step, artifact, plan.refused), section };
  const proposalId = hashValue([step.meter.terms.payer, index]);
  const { proposal, result } = await draft(step, { id: proposalId, artifact, contents, evidence, briefing });
  const record: CardRecord = {
    run: spec.id,
    proposalId,
    base: head,
    taskIds: evidence.map(({ task }) => task.id),
    proposal,
    result,
  };
  const id = await archive.putValue(record);
  if ('refused' in result) return { card: id, outcome: result.refused };
  const edit = shortHash(hashValue(result));
  const artifacts = touchedBy(result);
  return {
    id,
    edit,
    artifacts,
    breaking: result.breaking,
    base: head,
    task: failure.task,
    gain: 0,
    tries: 0,
  };
}

async function evidenceOf({ archive, tasks }: Step, result: TrainingResult): Promise<Evidence> {
  const { output, score, feedback } = required(
    await readSummary(archive, result.rollout),
    `rollout ${result.rollout}`,
  );
  return { task: publicTask(await tasks.task('train', result.task)), output, score, feedback };
}

export async function triedFor(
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
