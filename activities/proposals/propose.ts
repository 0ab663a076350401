import type { Contents } from '../../core/artifacts/artifact';
import type { Diff } from '../../core/artifacts/diff';
import type { Refusal } from '../../core/artifacts/rules';
import type { Proposal } from '../../core/artifacts/vetting';
import type { Paid } from '../../core/budget/metering';
import { required } from '../../core/errors';
import type { Card } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { chooseExamples, labelInstruction, writeExamples } from '../../core/proposer/examples';
import { draftPrompt, foldPrompt } from '../../core/proposer/prompts';
import { seededRandom } from '../../core/random';
import type { RunSpec } from '../../core/run/spec';
import { builtInOf, scorersIn } from '../../core/scorers/measures';
import { absorbs } from '../../core/search/absorbing';
import type { Evidence } from '../../core/search/briefing';
import { additionOf, editsIn, fileEdits, foldOf } from '../../core/search/filing';
import type { ProposalLog, ProposalStep } from '../../core/search/search';
import { sectionOf } from '../../core/search/spreading';
import { withAdditions } from '../../core/search/variants';
import { partsOfKey } from '../../core/strategies/passages';
import type { Task } from '../../core/tasks/task';
import { hashValue } from '../../infra/store/hashing';
import { diffsOf, filingFor } from '../library/cards';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { readHead } from '../runs/run-context';
import { logStep, type SearchStep } from '../search/steps';
import type { Services } from '../services';
import { evidenceOf, sampleOf, triedFor } from './brief';
import { draft } from './draft';
import { additionTo, askForText, countFreeProposal, NO_PROPOSAL, scoringOf } from './proposers';

interface Request {
  id: Hash;
  asked: ProposalStep;
  contents: Contents;
}

/** A proposal, the edits in it, and the training tasks that its writer saw. */
interface Written {
  proposal: Proposal;
  edits: Diff[] | Refusal;
  seen: Task[];
  /** It may quote them. */
  quotes?: boolean;
  absorbs?: boolean;
}

const TASKS_FOR_DRAFT = 6;
const WRITERS = {
  instruction: writeInstruction,
  examples: writeExampleSet,
  draft: writeDrafts,
  fold: writeFold,
};

/** Asks for one proposal, and makes a card of each edit in it. Those that take no rollout to refuse are refused. */
export function propose(
  services: Services,
  input: PaidInput<SearchStep<ProposalStep>>,
): Promise<Paid<ProposalLog>> {
  const log: ProposalLog = { cards: [], refused: [] };
  return paidStep(services, input, log, async (step) => {
    const { spec } = step;
    const asked = input.step;
    await logStep(step, input);
    const id = hashValue([spec.id, spec.createdAt, 'proposal', asked.number]);
    const contents = await readHead(step, asked.head);
    const positions = new Map((await sampleOf(step)).tasks.map((task, position) => [task.id, position]));
    for (const { task } of [...asked.failures, ...asked.successes])
      positions.set((await step.tasks.task('train', task)).id, task);

    const proposals = await WRITERS[asked.kind](step, { id, asked, contents });
    for (const { proposal, edits, seen, quotes, ...written } of proposals) {
      const record = { run: spec.id, proposalId: id, base: asked.head, taskIds: seen.map((task) => task.id) };
      const card: Pick<Card, 'kind' | 'task' | 'seen'> = {
        kind: asked.kind,
        task: asked.kind === 'instruction' ? asked.failures[0]?.task : undefined,
        seen: seen.flatMap((task) => positions.get(task.id) ?? []),
      };
      const unquotable = quotes || spec.allowExamples ? [] : seen.map((task) => task.input);
      const filing = await filingFor(step, record, card);
      const { cards, refused } = await fileEdits(proposal, edits, { ...filing, unquotable });
      log.absorbs ||= written.absorbs;
      log.cards.push(...cards);
      log.refused.push(...refused);
    }
  });
}

async function writeInstruction(step: Step, { id, asked, contents }: Request): Promise<Written[]> {
  const { artifacts, settings, proposer } = step.spec;
  const { artifact } = asked;
  const isModel = proposer?.kind === 'model';
  // A model reads of the edits under study among those tried. A program is less likely to, and finds them in the text.
  const diffs = isModel ? [] : await diffsOf(step, asked.cards);
  const shown = withAdditions(contents, diffs, artifacts);
  const rules = required(artifacts[artifact], artifact);
  const section =
    settings.parallel === 'section'
      ? sectionOf(rules, contents[artifact] ?? '', settings.sections, asked.turn)
      : undefined;
  const evidence = await evidenceOf(step, asked.failures);
  const successes = await evidenceOf(step, asked.successes);
  const suspects = isModel ? suspectsIn(step.spec, artifact, evidence) : undefined;
  const tried = await triedFor(step, suspects ?? [artifact], asked.tried, isModel ? asked.cards : []);
  const briefing = { tried, successes, labels: (await sampleOf(step)).labels, section };
  const request = { id, artifact, contents: shown, evidence, briefing, asPatch: true, suspects };
  const { proposal, refusal } = await draft(step, request);

  const seen = [...evidence, ...successes].map(({ task }) => task);
  const edits = refusal ?? editsIn(proposal, contents, shown, artifacts);
  const stray = ('refused' in edits ? [] : edits)
    .flatMap((diff) => diff.edits.filter((edit) => edit.artifact === artifact))
    .map(({ key }) => partsOfKey(key).scope)
    .find((key) => section?.includes(key) === false);
  const violation: Refusal | undefined =
    stray === undefined
      ? undefined
      : { refused: 'section-violation', reason: `${stray} is outside its section` };
  return [{ proposal, seen, absorbs: absorbs(proposal, diffs, artifacts), edits: violation ?? edits }];
}

/** The prompts that a trace may show to be at fault. They are edited alike, so the proposer can be asked before it says which. */
function suspectsIn(
  { artifacts, settings }: RunSpec,
  asked: string,
  [first]: Evidence[],
): string[] | undefined {
  const isAlike = (id: string): boolean =>
    artifacts[id]?.strategy === artifacts[asked]?.strategy &&
    settings.gated.includes(id) === settings.gated.includes(asked) &&
    ['single-slot', 'append-rules'].includes(artifacts[id]?.strategy ?? '');
  const isOpen =
    first?.trace !== undefined || settings.editable.some((id) => artifacts[id]?.tool !== undefined);
  const suspects =
    isOpen && ['data', 'cluster'].includes(settings.parallel) ? settings.editable.filter(isAlike) : [];
  return suspects.length > 1 ? suspects : undefined;
}

async function writeExampleSet(step: Step, { id, asked, contents }: Request): Promise<Written[]> {
  const { spec } = step;
  const { tasks: spare, labels } = await sampleOf(step);
  // Where it is the run's proposer, a set counts as a call like any proposal. Beside a model it is free.
  if (spec.proposer?.kind === 'examples') await countFreeProposal(step, id);
  const examples = chooseExamples(
    {
      failures: await evidenceOf(step, asked.failures),
      successes: await evidenceOf(step, asked.successes),
      spare,
      labels,
    },
    {
      most: asked.mostSeen,
      text: contents[asked.artifact] ?? '',
      usesExpected: builtInOf(spec.scorer) !== 'regex' && scorersIn(spec.scorer)[0]?.kind !== 'assertions',
    },
    seededRandom(spec.settings.seed, 'examples', asked.number),
  );
  const text = writeExamples(examples);
  const diff = additionOf(asked.artifact, text, contents, spec.artifacts);
  const proposal = additionTo(spec, asked.artifact, contents, text);
  const seen = examples.map(({ task }) => task);
  return [{ proposal, edits: 'refused' in diff ? diff : [diff], seen, quotes: true }];
}

/** One draft is the model's. A list of labels takes no model, and doesn't depend on how good it is. */
async function writeDrafts(step: Step, { id, asked, contents }: Request): Promise<Written[]> {
  const { tasks, labels } = await sampleOf(step);
  const seen = tasks.slice(0, Math.min(TASKS_FOR_DRAFT, asked.mostSeen));
  const request = { goal: step.spec.goal, labels, scoring: scoringOf(step.spec) };
  const answer = await askForText(step, id, (contextTokens) =>
    draftPrompt({ ...request, contextTokens }, seen),
  );
  const adding = (text: string, shown: Task[]): Written => {
    const proposal = additionTo(step.spec, asked.artifact, contents, text);
    return { proposal, edits: editsIn(proposal, contents, contents, step.spec.artifacts), seen: shown };
  };
  return [
    ...(labels ? [adding(labelInstruction(labels), [])] : []),
    'refused' in answer ? { proposal: NO_PROPOSAL, edits: answer, seen } : adding(answer.text ?? '', seen),
  ];
}

async function writeFold(step: Step, { id, asked, contents }: Request): Promise<Written[]> {
  const diffs = await diffsOf(step, asked.cards);
  const additions = diffs.flatMap(({ edits }) => edits.map(({ after }) => after ?? ''));
  const answer = await askForText(step, id, () => foldPrompt(contents[asked.artifact] ?? '', additions));
  if ('refused' in answer) return [{ proposal: NO_PROPOSAL, edits: answer, seen: [] }];
  const proposal = { texts: { [asked.artifact]: answer.text ?? '' }, breaking: false };
  return [{ proposal, edits: foldOf(proposal, contents, diffs, step.spec.artifacts), seen: [] }];
}
