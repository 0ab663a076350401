import { pick } from 'es-toolkit/object';
import { z } from 'zod';
import { askHook, type HookRole } from '../../../activities/metering/ask-hook';
import { askModel, requestOf } from '../../../activities/metering/ask-model';
import type { Step } from '../../../activities/metering/paid-step';
import { triedFor } from '../../../activities/proposals/brief';
import { cutOff } from '../../../activities/proposals/proposers';
import type { Refusal } from '../../../core/artifacts/rules';
import { required } from '../../../core/errors';
import type { CardRecord, Settlement } from '../../../core/merge/card';
import { shortHash, type Hash } from '../../../core/names';
import type { HookSpec, ModelSpec } from '../../../core/run/spec';
import { clipped } from '../../../core/text';
import { hashBytes } from '../../../infra/store/hashing';
import { draftFrom, type Draft } from '../edits';
import { joinLines, writingPrompt, type WritingRequest } from '../prompts';
import type { NodePlan } from '../records';
import { journalOf, readInspiration, readNode, recall, treeSpecOf } from './journal';

const MODEL_ATTEMPTS = 3;
const MOST_PLAN_CHARS = 4000;

const writerRole: HookRole<{ proposal: string | null; plan?: string | null }> = {
  name: 'proposer',
  reply: z.object({ proposal: z.string().nullable(), plan: z.string().nullish() }),
  fromText: (stdout) => ({ proposal: stdout }),
};

type Program = Draft & { claimed?: Hash };

interface Written {
  reply: string;
  result: Draft | Refusal;
}

/** A new program, or the settled proposal that didn't make one. */
export async function writeProgram(step: Step, id: Hash, plan: NodePlan): Promise<Program | Settlement> {
  const { archive, spec } = step;
  const { place } = plan;
  const { artifact } = treeSpecOf(step);
  const parent = place.parent === null ? undefined : await readNode(step, place.parent);
  const request: WritingRequest = {
    stage: place.stage,
    base: await archive.text(parent?.code ?? plan.start),
    parent,
    memory: await recall(step, plan.memory),
    tried: await triedFor(step, [artifact], plan.refused),
    inspirations:
      plan.inspirations && (await Promise.all(plan.inspirations.map((node) => readInspiration(step, node)))),
  };
  const proposer = required(spec.proposer, 'proposer');
  if (proposer.kind === 'examples') throw new Error('A tree has no tasks to take examples from');
  const { reply, result } = await (proposer.kind === 'model'
    ? askWriter(step, id, proposer, request)
    : askWritingHook(step, id, proposer, request, place.number));

  const outcome = 'refused' in result ? result : await claim(step, id, place.number, result);
  if (!('refused' in outcome)) return outcome;
  const proposal = { texts: { [artifact]: reply }, breaking: false };
  const record: CardRecord = {
    run: spec.id,
    proposalId: id,
    base: {},
    taskIds: [],
    proposal,
    result: outcome,
  };
  return { card: await archive.putValue(record), outcome: outcome.refused };
}

/** A program belongs to the node that wrote it first. */
async function claim(step: Step, card: Hash, episode: number, draft: Draft): Promise<Program | Refusal> {
  const code = hashBytes(draft.code);
  const first = await journalOf(step).claimProgram(shortHash(code), { card, episode, code });
  return first.card === card && first.episode === episode
    ? { ...draft, plan: clipped(draft.plan, MOST_PLAN_CHARS), claimed: first.code }
    : { refused: 'unchanged', reason: `node ${first.episode} is the same program` };
}

function maxCharsOf(step: Step): number {
  return required(step.spec.artifacts[treeSpecOf(step).artifact], 'program').maxChars;
}

/** A reply that can't be used goes back with the reason. All attempts are one call. */
async function askWriter(step: Step, id: Hash, model: ModelSpec, request: WritingRequest): Promise<Written> {
  const asked = requestOf(writingPrompt(treeSpecOf(step).brief, request));
  for (let attempt = 1; ; attempt++) {
    const opens = attempt === 1 ? 'proposal' : undefined;
    const reply = await askModel(step.meter, { id, part: `proposal-${attempt}`, opens }, model, asked);
    if ('error' in reply) return { reply: '', result: { refused: 'proposer-error', reason: reply.error } };
    if (reply.truncated) return { reply: reply.text, result: cutOff(model) };
    const result = draftFrom(reply.text, request.base, { prose: true, maxChars: maxCharsOf(step) });
    if (!('refused' in result) || attempt === MODEL_ATTEMPTS) return { reply: reply.text, result };
    asked.messages.push(
      { role: 'assistant', content: reply.text },
      { role: 'user', content: `That can't be used: ${result.reason}\nReply again, in full.` },
    );
  }
}

async function askWritingHook(
  step: Step,
  id: Hash,
  hook: HookSpec,
  request: WritingRequest,
  node: number,
): Promise<Written> {
  const { artifact, brief } = treeSpecOf(step);
  const { stage, base, parent, memory, tried, inspirations } = request;
  const task = { id: 'goal', input: brief.goal, meta: {} };
  const feedback = joinLines(parent?.exception, parent?.analysis);
  const evidence = parent ? [{ task, output: parent.output, score: parent.score, feedback }] : [];
  const json = {
    artifact,
    rendered: base,
    artifacts: { [artifact]: base },
    evidence,
    goal: brief.goal,
    tried,
    stage,
    node,
    memory,
    inspirations,
    ...pick(brief, ['direction', 'preview', 'metric', 'folds']),
    seed: step.spec.settings.seed,
  };
  const { system, user } = writingPrompt(brief, request);
  const answer = await askHook(step, { id, part: 'proposal', opens: 'proposal' }, hook, writerRole, {
    json,
    text: `${system}\n\n${user}\n`,
  });
  if ('error' in answer) return { reply: '', result: { refused: 'proposer-error', reason: answer.error } };
  // A plain program is given a model's prompt, and so answers as a model would.
  const reply = answer.proposal ?? '';
  const prose = hook.kind === 'command' && hook.io === 'text';
  const result = draftFrom(reply, base, { prose, maxChars: maxCharsOf(step) });
  return { reply, result: 'refused' in result ? result : { ...result, plan: answer.plan ?? result.plan } };
}
