import { minBy } from 'es-toolkit/array';
import type { PaidInput, Step } from '../../../activities/metering/paid-step';
import { draft } from '../../../activities/proposals/draft';
import type { ProposalRequest } from '../../../activities/proposals/proposers';
import type { Diff } from '../../../core/artifacts/diff';
import { isAbridged, isLong } from '../../../core/artifacts/hunks';
import type { Refusal } from '../../../core/artifacts/rules';
import { ABRIDGED } from '../../../core/artifacts/splitting';
import { parseProposal, vetDiff, type Proposal } from '../../../core/artifacts/vetting';
import { stepName } from '../../../core/names';
import { seededRandom } from '../../../core/random';
import type { Evidence } from '../../../core/search/briefing';
import { publicTask } from '../../../core/tasks/task';
import { hashValue } from '../../../infra/store/hashing';
import { isSameAnswer, type Seat, type Transcript } from '../debate/transcript';
import { nextGeneration, withTemplate, type Population } from '../generation';
import { BREEDING, type Census } from '../records';
import { breederFor, censusOf, populationSpecOf } from './census';

/** Culls and breeds. Some children have their template rewritten by the proposer, which is what costs. */
export async function breed(step: Step, input: PaidInput<{ from: Census; step: number }>): Promise<Census> {
  const { artifact, promptMutationRate } = populationSpecOf(step);
  const { population } = input.from;
  let change = nextGeneration(await step.archive.value<Population>(population), breederFor(step, population));
  const random = seededRandom(step.spec.settings.seed, 'prompts', population);
  const children = change.events.flatMap((event) =>
    event.kind === 'spawn' && random() < promptMutationRate ? [event.genome] : [],
  );
  const evidence = await lessonIn(step, input.from);
  for (const { id, promptTemplate } of evidence.length > 0 ? children : []) {
    const request = {
      id: hashValue([stepName(input.run, BREEDING, input.step), id]),
      artifact,
      contents: { [artifact]: promptTemplate },
      evidence,
      briefing: { tried: [] },
    };
    const { proposal, refusal } = await draft(step, request);
    const result = refusal ?? vetTemplate(step, proposal, request);
    const template = 'refused' in result ? undefined : result.edits[0]?.after;
    if (template) change = withTemplate(change, id, template);
  }
  return censusOf(step, change, false);
}

function vetTemplate(
  { spec }: Step,
  proposal: Proposal,
  { artifact, contents, evidence }: ProposalRequest,
): Diff | Refusal {
  const diff = parseProposal(proposal, contents, spec.artifacts);
  if ('refused' in diff) return diff;
  const template = contents[artifact] ?? '';
  if (isLong(template) && isAbridged(template, diff.edits[0]?.after ?? '')) return ABRIDGED;
  const inputs = spec.allowExamples ? [] : evidence.map(({ task }) => task.input);
  return vetDiff(diff, contents, spec.artifacts, inputs);
}

/** The worst opening of a debate of the last generation. */
async function lessonIn({ archive, tasks }: Step, { transcript }: Census): Promise<Evidence[]> {
  if (transcript === undefined) return [];
  const { task, question, seats, critiques, answer } = await archive.value<Transcript>(transcript);
  const scoreOf = ({ score, opening }: Seat): number => score ?? Number(isSameAnswer(opening, answer));
  const worst = minBy(seats, scoreOf);
  // A debate of an earlier run may have been about other rows.
  const row = task !== undefined && task < tasks.size('train') ? await tasks.task('train', task) : undefined;
  if (row?.input !== question || worst === undefined || scoreOf(worst) >= 1) return [];
  const feedback = critiques
    .filter(({ of }) => seats[of] === worst)
    .map(({ point }) => point)
    .join('\n');
  return [{ task: publicTask(row), output: worst.opening ?? '', score: scoreOf(worst), feedback }];
}
