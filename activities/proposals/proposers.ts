import { z } from 'zod';
import type { Contents } from '../../core/artifacts/artifact';
import { display, renderAll } from '../../core/artifacts/rendering';
import { withoutReasoning } from '../../core/artifacts/reply-text';
import type { Proposal, Refusal } from '../../core/artifacts/vetting';
import { NO_COST } from '../../core/budget/usage';
import { filterValues, mapValues } from '../../core/collections';
import { required } from '../../core/errors';
import { dependantsOf } from '../../core/governance/layers';
import type { Hash } from '../../core/names';
import type { ModelSpec } from '../../core/run/spec';
import {
  exampleProposal,
  proposalIn,
  reflectionPrompt,
  BREAKING_MARK,
  type Briefing,
  type Evidence,
  type Prompt,
} from '../../core/search/proposer-prompts';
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
}

const PLAIN_CONTEXT_TOKENS = 16_000;
/** A folder may fill about two thirds of the context, which leaves room for the failures. */
const FOLDER_CHARS_PER_TOKEN = 2;

export const proposerRole: HookRole<{
  proposal?: string | null;
  proposals?: Record<string, string> | null;
  breaking?: boolean | null;
}> = {
  name: 'proposer',
  reply: z
    .object({
      proposal: z.string().nullish(),
      proposals: z.record(z.string(), z.string()).nullish(),
      breaking: z.boolean().nullish(),
    })
    .refine(
      ({ proposal, proposals }) => proposal !== undefined || proposals !== undefined,
      'must have "proposal", "proposals" or "error"',
    ),
  fromText: (stdout) => ({ proposal: stdout }),
};

export async function askProposer(
  step: Step,
  { id, artifact, contents, evidence, briefing }: ProposalRequest,
): Promise<Proposal | Refusal> {
  const { spec } = step;
  const proposer = required(spec.proposer, 'proposer');
  const rules = required(spec.artifacts[artifact], artifact);
  const rendered = required(contents[artifact], artifact);
  const call: Call = { id, part: 'proposal', opens: 'proposal' };
  const only = ({ answer, breaking = false }: ModelAnswer): Proposal | Refusal =>
    typeof answer === 'string'
      ? { texts: { [artifact]: answer }, breaking }
      : (answer ?? { texts: {}, breaking: false });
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
      allowExamples: spec.allowExamples,
      dependants: dependantsOf(spec.artifacts, [artifact]),
      ...briefing,
    });
  };

  if (proposer.kind === 'examples') {
    const value = exampleProposal(rules, rendered, required(evidence[0], 'evidence'));
    const paid = await step.meter.pay({ ...call, most: NO_COST }, () =>
      Promise.resolve({ value, cost: NO_COST }),
    );
    return only({ answer: paid.value });
  }
  if (proposer.kind === 'model')
    return only(await askForText(step, call, proposer, promptWithin(proposer.contextTokens)));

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
  const reply = await askHook(step, call, proposer, proposerRole, {
    json,
    text: prompt ? `${prompt.system}\n\n${prompt.user}\n` : '',
  });
  if ('error' in reply) return { refused: 'proposer-error', reason: reply.error };
  if (plain) return only(textIn(reply.proposal ?? ''));
  return {
    texts: reply.proposals ?? (reply.proposal ? { [artifact]: reply.proposal } : {}),
    breaking: reply.breaking ?? false,
  };
}

interface ModelAnswer {
  /** Null if it proposes nothing. */
  answer: string | null | Refusal;
  breaking?: boolean;
}

export async function askForText(
  step: Step,
  call: Call,
  model: ModelSpec,
  prompt: Prompt,
): Promise<ModelAnswer> {
  const reply = await askModel(step.meter, call, model, requestOf(prompt));
  if ('error' in reply) return { answer: { refused: 'proposer-error', reason: reply.error } };
  if (!reply.truncated) return textIn(reply.text);
  return { answer: cutOff(model) };
}

export function cutOff({ maxTokens }: ModelSpec): Refusal {
  return { refused: 'truncated', reason: `the reply was cut off (proposer.maxTokens is ${maxTokens})` };
}

function textIn(reply: string): ModelAnswer {
  const said = withoutReasoning(reply);
  const answer = said === null ? undefined : proposalIn(said.replace(BREAKING_MARK, ''));
  if (answer === undefined)
    return { answer: { refused: 'truncated', reason: 'the reply ends before its proposal does' } };
  return { answer, breaking: said?.includes(BREAKING_MARK) };
}
