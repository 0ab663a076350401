import { z } from 'zod';
import type { Contents } from '../../core/artifacts/artifact';
import { display, renderAll } from '../../core/artifacts/rendering';
import type { Refusal } from '../../core/artifacts/rules';
import { isProse } from '../../core/artifacts/splitting';
import type { Proposal } from '../../core/artifacts/vetting';
import { NO_COST } from '../../core/budget/usage';
import { filterValues, mapValues } from '../../core/collections';
import { required } from '../../core/errors';
import { dependantsOf } from '../../core/governance/layers';
import { asText } from '../../core/json';
import type { Hash } from '../../core/names';
import { writeExamples } from '../../core/proposer/examples';
import { CHARS_PER_TOKEN, reflectionPrompt } from '../../core/proposer/prompts';
import { answerIn, patched, withAddition, type Answer } from '../../core/proposer/replies';
import type { ModelSpec, RunSpec } from '../../core/run/spec';
import { scorersIn } from '../../core/scorers/measures';
import type { Briefing, Evidence, Prompt } from '../../core/search/briefing';
import { askHook, type HookRole } from '../metering/ask-hook';
import { askModel, requestOf, type Call } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';

export interface ProposalRequest {
  id: Hash;
  artifact: string;
  contents: Contents;
  /** The failure to fix comes first. */
  evidence: Evidence[];
  briefing: Briefing;
  /** A model is asked for what changes in a text, and not for all of it. */
  asPatch?: boolean;
  /** A model says which of these is at fault, and edits that one. */
  suspects?: string[];
}

export const NO_PROPOSAL: Proposal = { texts: {}, breaking: false };

/** A model that refuses its brief is given half as much, this many times. */
const MOST_HALVINGS = 3;
const SCORING = {
  exact: 'A reply is right only if it is the expected answer and nothing else.',
  contains: 'A reply is right if it contains the expected answer.',
  number: 'A reply is right if its final number is the expected one, so the agent may reason first.',
  regex: 'A reply is right if it matches the expected pattern.',
  json: 'A reply is right if its JSON equals the expected JSON.',
  fields: 'A reply is a JSON object, and is scored by the share of its fields that are right.',
  'tool-call': 'A reply is right if it calls the expected tools with the expected arguments.',
  'macro-f1':
    'A reply is right only if it is the expected label and nothing else. Rare labels count as much as common ones.',
};

const PLAIN_CONTEXT_TOKENS = 16_000;
/** A folder may fill about two thirds of the context, which leaves room for the failures. */
const FOLDER_CHARS_PER_TOKEN = 2;

const replySchema = z
  .object({
    proposal: z.string().nullish(),
    proposals: z.record(z.string(), z.string()).nullish(),
    breaking: z.boolean().nullish(),
  })
  .refine(
    ({ proposal, proposals }) => proposal !== undefined || proposals !== undefined,
    'must have "proposal", "proposals" or "error"',
  );

export const proposerRole: HookRole<z.output<typeof replySchema>> = {
  name: 'proposer',
  reply: replySchema,
  fromText: (stdout) => ({ proposal: stdout }),
};

const proposalCall = (id: Hash): Call => ({ id, part: 'proposal', opens: 'proposal' });

export async function askProposer(step: Step, request: ProposalRequest): Promise<Proposal | Refusal> {
  const { id, artifact, contents, evidence, briefing } = request;
  const { spec } = step;
  const proposer = required(spec.proposer, 'proposer');
  const rules = required(spec.artifacts[artifact], artifact);
  const rendered = required(contents[artifact], artifact);
  const asPatch = request.asPatch === true && proposer.kind === 'model' && rules.strategy === 'single-slot';
  const proposalOf = (answer: Answer | Refusal): Proposal | Refusal => {
    if ('refused' in answer) return answer;
    const { text, breaking, fault } = answer;
    if (text === null) return NO_PROPOSAL;
    const target = request.suspects?.find((id) => id === fault) ?? artifact;
    const current = contents[target] ?? '';
    // A new contract, like new code, takes the old one's place.
    const isWhole =
      !asPatch ||
      ((breaking || !isProse(spec.artifacts[target]?.fileName ?? '', current)) && !text.includes('<old>'));
    const result = isWhole ? { text, isPatch: undefined } : patched(current, text);
    return 'refused' in result
      ? result
      : { texts: { [target]: result.text }, breaking, isPatch: result.isPatch };
  };
  const promptWithin = (contextTokens: number): Prompt => {
    const shown = mapValues(contents, (content, name) =>
      display(content, spec.artifacts[name]?.strategy, contextTokens * FOLDER_CHARS_PER_TOKEN),
    );
    const others = filterValues(shown, (_, other) => other !== artifact);
    return reflectionPrompt({
      artifact,
      rules,
      rendered: required(shown[artifact], artifact),
      others,
      evidence,
      contextTokens,
      goal: spec.goal,
      scoring: scoringOf(spec),
      asPatch: asPatch && isProse(rules.fileName, rendered),
      allowExamples: spec.allowExamples,
      dependants: dependantsOf(spec.artifacts, [artifact]),
      suspects: request.suspects,
      tools: filterValues(
        mapValues(spec.artifacts, ({ tool = '' }) => tool),
        Boolean,
      ),
      ...briefing,
    });
  };

  if (proposer.kind === 'examples') {
    await countFreeProposal(step, id);
    const examples = evidence.map(({ task }) => ({ task, answer: asText(task.expected) }));
    return additionTo(spec, artifact, contents, writeExamples(examples));
  }
  if (proposer.kind === 'model') return proposalOf(await askForText(step, id, promptWithin));

  // A plain program is given the prompt that a model would get.
  const plain = proposer.kind === 'command' && proposer.io === 'text';
  const prompt = plain ? promptWithin(PLAIN_CONTEXT_TOKENS) : undefined;
  const artifacts = renderAll(contents, spec.artifacts);
  const json = {
    artifact,
    rendered: artifacts[artifact],
    artifacts,
    evidence,
    goal: spec.goal,
    layers: rules.layers,
    ...briefing,
  };
  const reply = await askHook(step, proposalCall(id), proposer, proposerRole, {
    json,
    text: prompt ? `${prompt.system}\n\n${prompt.user}\n` : '',
  });
  if ('error' in reply) return { refused: 'proposer-error', reason: reply.error };
  if (plain) return proposalOf(answerIn(reply.proposal ?? ''));
  return {
    texts: reply.proposals ?? (reply.proposal ? { [artifact]: reply.proposal } : {}),
    breaking: reply.breaking ?? false,
  };
}

/** Servers don't say how much context they have, so one that refuses a brief is given a shorter one. It is one call. */
export async function askForText(
  step: Step,
  id: Hash,
  promptWithin: (contextTokens: number) => Prompt,
): Promise<Answer | Refusal> {
  const model = step.spec.proposer;
  if (model?.kind !== 'model') throw new Error('The proposer is not a model');
  let prompt = promptWithin(model.contextTokens);
  for (let halvings = 0; ; halvings++) {
    const call = halvings === 0 ? proposalCall(id) : { id, part: `proposal-shorter-${halvings}` };
    const reply = await askModel(step.meter, call, model, requestOf(prompt));
    if (!('error' in reply)) return reply.truncated ? cutOff(model) : answerIn(reply.text);
    const shorter = promptWithin(
      Math.floor((prompt.system.length + prompt.user.length) / CHARS_PER_TOKEN / 2),
    );
    if (halvings === MOST_HALVINGS || shorter.user.length >= prompt.user.length)
      return { refused: 'proposer-error', reason: reply.error };
    prompt = shorter;
  }
}

/** The examples proposer pays nobody, but each of its proposals counts as a call. */
export async function countFreeProposal({ meter }: Step, id: Hash): Promise<void> {
  await meter.pay({ ...proposalCall(id), most: NO_COST }, () =>
    Promise.resolve({ value: '', cost: NO_COST }),
  );
}

/** A proposal that adds a text to an artifact, whichever its strategy. */
export function additionTo(
  { artifacts }: RunSpec,
  artifact: string,
  contents: Contents,
  text: string,
): Proposal {
  const isWhole = artifacts[artifact]?.strategy === 'single-slot' && text !== '';
  return {
    texts: { [artifact]: isWhole ? withAddition(contents[artifact] ?? '', text) : text },
    breaking: false,
    isPatch: true,
  };
}

export function scoringOf({ scorer, settings }: RunSpec): string | undefined {
  const lines = scorersIn(scorer).map((each) =>
    each.kind === 'judge'
      ? `A judge grades each reply: ${each.rubric}`
      : each.kind === 'built-in' && SCORING[each.name],
  );
  const held = Object.keys(settings.objectives?.hold ?? {});
  return (
    [...lines, held.length > 0 && `These must not get worse: ${held.join('; ')}.`]
      .filter(Boolean)
      .join('\n') || undefined
  );
}

export function cutOff({ maxTokens }: ModelSpec): Refusal {
  return { refused: 'truncated', reason: `the reply was cut off (proposer.maxTokens is ${maxTokens})` };
}
