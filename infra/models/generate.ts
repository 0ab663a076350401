import { APICallError, generateText, jsonSchema, type ModelMessage, type ToolSet } from 'ai';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { mapValues } from '../../core/collections';
import { InputError, OutageError } from '../../core/errors';
import type { ModelSpec } from '../../core/run/spec';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { candidateFault, transportFailure } from '../http/failures';
import { languageModel } from './language-model';
import { costOf, mostTokens, type TokenCounts } from './prices';

export interface ToolDefinition {
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools?: Record<string, ToolDefinition>;
}

export interface ToolUse {
  calls: ToolCall[];
  /** The reply as the provider wants it sent back, with its signatures. */
  messages: ModelMessage[];
}

/** `error` is the request's own fault, such as an overflow: sending it again would fail again. */
export type ModelReply = { text: string; truncated: boolean; toolUse?: ToolUse } | { error: string };

const DEFAULT_TIMEOUT_SECONDS = 300;

// Warnings are read from each result; the SDK would also print them to stdout, where `--json` writes.
globalThis.AI_SDK_LOG_WARNINGS = false;

function boundsOf(spec: ModelSpec, request: ModelRequest): TokenCounts {
  return mostTokens(JSON.stringify([request, spec.responseFormat]), spec.maxTokens);
}

function toolSetOf({ tools }: ModelRequest): ToolSet | undefined {
  return (
    tools &&
    mapValues(tools, ({ description, parameters }) => ({ description, inputSchema: jsonSchema(parameters) }))
  );
}

export function mostCostOf(spec: ModelSpec, request: ModelRequest): Cost {
  return costOf(spec, boundsOf(spec, request));
}

/** One request, with no retries. Failures of the world and of the user are thrown. */
export async function generate(
  spec: ModelSpec,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<{ value: ModelReply; cost: Cost }> {
  const who = `${spec.provider}/${spec.id}`;
  const seconds = spec.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const settings = {
    model: languageModel(spec),
    temperature: spec.temperature,
    maxOutputTokens: spec.maxTokens,
  };

  let result;
  try {
    result = await withDeadline(seconds * 1000, signal, (abortSignal) =>
      generateText({ ...settings, ...request, tools: toolSetOf(request), maxRetries: 0, abortSignal }),
    );
  } catch (error) {
    signal.throwIfAborted();
    if (!APICallError.isInstance(error) || (error.statusCode ?? 0) < 300) throw transportFailure(who, error);
    const failure = {
      status: error.statusCode ?? 0,
      headers: error.responseHeaders ?? {},
      body: error.responseBody ?? '',
    };
    return { value: { error: candidateFault(who, failure) }, cost: NO_COST };
  }
  if (result === TIMED_OUT) throw new OutageError(`${who} gave no answer within ${seconds} s`);
  if (result.rawFinishReason === 'error') throw new OutageError(`${who} broke off its answer with an error`);

  for (const warning of result.warnings ?? []) {
    if (warning.type === 'unsupported' && ['temperature', 'responseFormat'].includes(warning.feature)) {
      throw new InputError(
        `${who} does not support this ${warning.feature}. ${warning.details ?? 'Remove it.'}`,
      );
    }
  }

  const { inputTokens, outputTokens, inputTokenDetails } = result.usage;
  const bounds = boundsOf(spec, request);
  // A server that reports no usage is charged the most that it can have used.
  const cost = costOf(spec, {
    input: inputTokens ?? bounds.input,
    output:
      outputTokens ?? Math.min(bounds.output, Buffer.byteLength(result.text + (result.reasoningText ?? ''))),
    cacheRead: inputTokenDetails.cacheReadTokens,
    cacheWrite: inputTokenDetails.cacheWriteTokens,
  });
  if (result.finishReason === 'content-filter')
    return { value: { error: `${who} filtered the answer` }, cost };
  const calls = result.toolCalls.map(({ toolCallId: id, toolName: name, input }): ToolCall => ({
    id,
    name,
    input,
  }));
  const messages = result.response.messages.filter(({ role }) => role === 'assistant');
  const toolUse = request.tools && calls.length > 0 ? { calls, messages } : undefined;
  return { value: { text: result.text, truncated: result.finishReason === 'length', toolUse }, cost };
}
