import { z } from 'zod';
import type { Contents } from '../../core/artifacts/artifact';
import { withoutReasoning } from '../../core/artifacts/reply-text';
import { fillTemplate, templateColumns } from '../../core/artifacts/template';
import { own } from '../../core/collections';
import { asText, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import type { HookSpec, ModelSpec } from '../../core/run/spec';
import type { StoredTask } from '../../core/tasks/task';
import { askHook, type HookRole } from '../metering/ask-hook';
import { askModel, requestOf, type Call } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';

export interface Attempt {
  id: Hash;
  task: StoredTask;
  contents: Contents;
}

/** `error` is the candidate's own failure, which earns the worst score. */
export type Answer = { output: string } | { error: string; output?: string };

const agentRole: HookRole<{ output?: Json; state?: Json }> = {
  name: 'agent',
  reply: z
    .object({ output: z.json().optional(), state: z.json().optional() })
    .refine(
      ({ output, state }) => (output ?? state ?? null) !== null,
      'must have "output", "state" or "error"',
    ),
  fromText: (stdout) => ({ output: stdout.replace(/\r?\n$/, '') }),
};

export function runAgent(step: Step, attempt: Attempt): Promise<Answer> {
  const { agent } = step.spec;
  return agent.kind === 'model' ? runModel(step, agent, attempt) : runHook(step, agent, attempt);
}

function turnOf({ id }: Attempt, turn: number): Call {
  return { id, part: `turn-${turn}`, opens: turn === 0 ? 'rollout' : undefined };
}

/** All artifacts, in the order in which the config declares them. */
function renderedOf({ spec }: Step, { contents }: Attempt): string {
  return Object.keys(spec.artifacts)
    .map((id) => contents[id] ?? '')
    .join('\n\n');
}

async function runModel(step: Step, model: ModelSpec, attempt: Attempt): Promise<Answer> {
  const { task } = attempt;
  const rendered = renderedOf(step, attempt);
  const meta = Object.entries(task.meta).map(([name, value]) => `${name}: ${asText(value)}`);
  const prompt =
    templateColumns(rendered).length > 0
      ? {
          user: fillTemplate(
            rendered,
            (name) => own(task.columns ?? {}, name) ?? (name === 'input' ? task.input : undefined),
          ),
        }
      : { system: rendered, user: [task.input, ...meta].join('\n') };

  const reply = await askModel(step.meter, turnOf(attempt, 0), model, requestOf(prompt));
  if ('error' in reply) return reply;
  const output = withoutReasoning(reply.text);
  if (output !== null && !reply.truncated) return { output };
  return {
    error: `the reply was cut off before its end (maxTokens is ${model.maxTokens})`,
    output: reply.text,
  };
}

async function runHook(step: Step, hook: HookSpec, attempt: Attempt): Promise<Answer> {
  const { id, input, meta } = attempt.task;
  const request = {
    task: { id, input, meta },
    rendered: renderedOf(step, attempt),
    artifacts: attempt.contents,
    rolloutId: attempt.id,
  };
  let state: Json = null;
  for (let turn = 0; turn < step.spec.maxTurns; turn++) {
    const json: unknown = { ...request, turn, state };
    const reply = await askHook(step, turnOf(attempt, turn), hook, agentRole, { json, text: input });
    if ('error' in reply) return reply;
    if (reply.output !== undefined && reply.output !== null) return { output: asText(reply.output) };
    state = reply.state ?? null;
  }
  return { error: `it had not finished after ${step.spec.maxTurns} turns (search.maxTurns)` };
}
