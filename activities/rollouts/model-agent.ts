import type { ModelMessage } from 'ai';
import { withoutReasoning } from '../../core/artifacts/reply-text';
import { fillTemplate, isTemplate } from '../../core/artifacts/template';
import { own } from '../../core/collections';
import { displayFolder } from '../../core/files/folder';
import { asText } from '../../core/json';
import type { Hash } from '../../core/names';
import type { TraceStep } from '../../core/proposer/trace';
import { instructionsOf } from '../../core/run/agent-request';
import type { AgentSpec } from '../../core/run/spec';
import { textOf, withParts } from '../../core/tasks/conversation';
import { describedBy } from '../../core/tasks/function-tools';
import type { ModelRequest, ToolCall } from '../../infra/models/generate';
import { asAnswer, modelMessagesOf } from '../../infra/models/messages';
import { storeFiles } from '../../infra/sandbox/file-tree';
import { askModel, requestOf } from '../metering/ask-model';
import type { Step } from '../metering/paid-step';
import { workspaceAt } from '../../infra/runs/workspaces';
import { outOfTurns, turnOf, withImages, type Answer, type Attempt } from './agents';
import { definitionsOf, listing, useTool } from './tools';

type ModelAgent = Extract<AgentSpec, { kind: 'model' }>;

/** What a turn's tool calls came to. It is journalled before the model is asked again. */
type ToolTurn = { results: string[]; workspace?: Hash } | { failure: string };

/** An agent with tools can read the rest for itself. */
const FOLDER_CHARS_WITH_TOOLS = 8000;

/** One request, or with tools a conversation. Run again, it replays the journal and goes on where that ends. */
export async function runModel(step: Step, model: ModelAgent, attempt: Attempt): Promise<Answer> {
  const request = await openingRequest(step, model, attempt);
  let workspace: Hash | undefined;
  const trace: TraceStep[] = [];
  for (let turn = 0; turn < step.spec.maxTurns; turn++) {
    const reply = await askModel(step.meter, turnOf(attempt, turn), model, request);
    if ('error' in reply) return { ...reply, trace };
    const output = withoutReasoning(reply.text);
    if (output === null || reply.truncated) {
      return {
        error: `the reply was cut off before its end (maxTokens is ${model.maxTokens})`,
        output: reply.text,
        trace,
      };
    }
    if (reply.toolUse === undefined)
      return { output, workspace, trace, isText: !model.tools && request.tools !== undefined };
    // Nothing runs a function tool, so the call itself is the answer.
    if (!model.tools) return { output: asAnswer(reply.toolUse.calls) };

    const { calls, messages } = reply.toolUse;
    const done = await step.meter.once({ id: attempt.id, part: `turn-${turn}.tools` }, (signal) =>
      useTools(step, model, attempt, { calls, workspace, signal }),
    );
    if ('failure' in done) return { error: done.failure, trace };
    trace.push(
      ...calls.map(({ name, input }, at) => ({
        name,
        input: JSON.stringify(input),
        output: done.results[at] ?? '',
      })),
    );
    workspace = done.workspace;
    request.messages.push(...messages, resultsMessage(calls, done.results));
  }
  return { ...outOfTurns(step), trace };
}

async function openingRequest(
  step: Step,
  { tools, functions }: ModelAgent,
  attempt: Attempt,
): Promise<ModelRequest> {
  const { contents } = attempt;
  const task = await withImages(step, attempt.task);
  const instructions = instructionsOf(step.spec.artifacts, contents);
  const folders = Object.entries(step.spec.artifacts)
    .filter(([, { strategy }]) => strategy === 'file-tree')
    .map(
      ([id, { mount }]) =>
        `<folder path="${mount || '.'}">\n${displayFolder(contents[id] ?? '', tools ? FOLDER_CHARS_WITH_TOOLS : Infinity)}\n</folder>`,
    );
  const inRow = (name: string): string | undefined => own(task.columns ?? {}, name);
  const isFilled = isTemplate(instructions, inRow);
  const filled = isFilled
    ? fillTemplate(instructions, (name) => inRow(name) ?? (name === 'input' ? task.input : undefined))
    : instructions;
  const meta = isFilled ? [] : Object.entries(task.meta).map(([name, value]) => `${name}: ${asText(value)}`);
  const files = tools && `Your workspace holds:\n${listing(await workspaceAt(step, attempt))}`;
  const offered = describedBy(functions ?? task.tools ?? [], step.spec.artifacts, contents);
  const definitions = tools
    ? definitionsOf(tools)
    : offered.length > 0
      ? Object.fromEntries(offered.map(({ function: { name, ...definition } }) => [name, definition]))
      : undefined;

  // A template is the user's message, unless the task has messages of its own.
  const isMessage = isFilled && !task.messages;
  const logged = (task.messages ?? [])
    .filter(({ role }) => role === 'system')
    .map(({ content }) => textOf(content));
  const system = [isMessage ? '' : filled, ...folders, files, ...logged].filter(Boolean).join('\n\n');
  const request = requestOf({ system, user: isMessage ? filled : [task.input, ...meta].join('\n') });
  const turns =
    task.messages &&
    withParts(
      task.messages,
      meta.map((text) => ({ type: 'text', text })),
    );
  return { ...request, ...(turns && { messages: modelMessagesOf(turns) }), tools: definitions };
}

async function useTools(
  step: Step,
  { tools = [] }: ModelAgent,
  attempt: Attempt,
  { calls, workspace, signal }: { calls: ToolCall[]; workspace: Hash | undefined; signal: AbortSignal },
): Promise<ToolTurn> {
  const before = await workspaceAt(step, attempt, workspace);
  const results: string[] = [];
  let files = before;
  for (const call of calls) {
    const result = await useTool(call, tools, { context: step, files, signal });
    if ('failure' in result) return result;
    results.push(result.text);
    files = result.files ?? files;
  }
  return { results, workspace: files === before ? workspace : await storeFiles(step.archive, files) };
}

function resultsMessage(calls: readonly ToolCall[], results: readonly string[]): ModelMessage {
  return {
    role: 'tool',
    content: calls.map(({ id, name }, index) => ({
      type: 'tool-result',
      toolCallId: id,
      toolName: name,
      output: { type: 'text', value: results[index] ?? '' },
    })),
  };
}
