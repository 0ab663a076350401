import { z } from 'zod';
import { asText, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import type { TraceStep } from '../../core/proposer/trace';
import { firstRequestOf, instructionsOf } from '../../core/run/agent-request';
import type { HookSpec } from '../../core/run/spec';
import { askHook, stagesSchema, type HookRole } from '../metering/ask-hook';
import type { Step } from '../metering/paid-step';
import { copiesOfCandidate, workspaceAt } from '../../infra/runs/workspaces';
import { outOfTurns, turnOf, withImages, type Answer, type Attempt } from './agents';

const replySchema = z.object({
  output: z.json().optional(),
  state: z.json().optional(),
  stages: stagesSchema,
  // These count only with `scorer: reported`, and are checked then.
  score: z.json().optional(),
  feedback: z.json().optional(),
  measures: z.json().optional(),
});

export const agentRole: HookRole<z.output<typeof replySchema>> = {
  name: 'agent',
  reply: replySchema.refine(
    ({ output, state }) => (output ?? state ?? null) !== null,
    'must have "output", "state" or "error"',
  ),
  fromText: (stdout) => ({ output: stdout.replace(/\r?\n$/, '') }),
};

/** Calls the hook until it has an output. Each turn's reply and workspace are journalled before the next. */
export async function runHook(step: Step, hook: HookSpec, attempt: Attempt): Promise<Answer> {
  const { spec } = step;
  const { input } = attempt.task;
  const request = firstRequestOf(
    spec.artifacts,
    attempt.contents,
    await withImages(step, attempt.task),
    attempt.id,
  );
  // A coding agent finds a folder by itself, but has to be told a text.
  const text =
    hook.kind === 'command' && hook.preset
      ? `${instructionsOf(spec.artifacts, attempt.contents)}\n\n${input}`.trimStart()
      : input;
  // Nothing can then come between the last reply and its score, so one write serves for both.
  const isScoredAtOnce =
    hook.kind !== 'command' &&
    (spec.scorer?.kind ?? 'built-in') === 'built-in' &&
    Object.values(spec.artifacts).every(({ strategy }) => strategy !== 'file-tree');
  let state: Json = null;
  let workspace: Hash | undefined;
  const trace: TraceStep[] = [];
  for (let turn = 0; turn < spec.maxTurns; turn++) {
    const json: unknown = { ...request, turn, state };
    const reply = await askHook(step, turnOf(attempt, turn), hook, agentRole, {
      json,
      text,
      workspace: () => workspaceAt(step, attempt, workspace),
      support: () => copiesOfCandidate(step, hook, attempt),
      goesIntoSummary: (last) => isScoredAtOnce && ('error' in last || (last.output ?? null) !== null),
    });
    trace.push(...(reply.trace ?? []));
    if ('error' in reply) return { error: reply.error, trace };
    ({ workspace } = reply);
    if (reply.output !== undefined && reply.output !== null)
      return { output: asText(reply.output), workspace, stages: reply.stages, reported: reply, trace };
    state = reply.state ?? null;
  }
  return { ...outOfTurns(step), trace };
}
