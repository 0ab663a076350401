import {
  APICallError,
  defaultSettingsMiddleware,
  generateText,
  InvalidArgumentError,
  jsonSchema,
  wrapLanguageModel,
  type ModelMessage,
  type ToolSet,
} from 'ai';
import { nameOf } from '../../core/config/model-names';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { mapValues } from '../../core/collections';
import { AccessError, InputError, messageOf, OutageError } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { ModelSpec } from '../../core/run/spec';
import { TIMED_OUT, withDeadline } from '../host/deadline';
import { redacted } from '../host/secrets';
import { BROKEN_OFF, candidateFault, transportFailure } from '../http/failures';
import { languageModel, type Model } from './language-model';
import { asAnswer } from './messages';
import { costOf, mostCost, mostTokens, type TokenCounts } from './prices';
import { adviceOnProtocol, hasOwnProtocol } from './wire';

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
/** Providers scale an image down, so its cost doesn't follow its bytes. GPT-4o mini counts most: up to 48,169. */
const MOST_TOKENS_IN_IMAGE = 50_000;

/** The SDKs pass on finish reasons that they don't know, so these go by the provider's own word. */
const CUT_OFF = /length|context_window/i;
const MALFORMED = /malformed|unexpected_tool/i;

// Warnings are read from each result; the SDK would also print them to stdout, where `--json` writes.
globalThis.AI_SDK_LOG_WARNINGS = false;

function boundsOf(spec: ModelSpec, request: ModelRequest): TokenCounts {
  let images = 0;
  const text = JSON.stringify([request, spec.responseFormat, spec.extraBody], (_, value: unknown) => {
    const isImage = isRecord(value) && value.type === 'image' && 'image' in value;
    images += Number(isImage);
    return isImage ? null : value;
  });
  const { input, output } = mostTokens(text, spec.maxTokens);
  return { input: input + images * MOST_TOKENS_IN_IMAGE, output };
}

function toolOf({ description, parameters }: ToolDefinition): ToolSet[string] {
  return { description, inputSchema: jsonSchema(parameters) };
}

export function mostCostOf(spec: ModelSpec, request: ModelRequest): Cost {
  return mostCost(spec, boundsOf(spec, request));
}

function withFormat(model: Model, { responseFormat: format = 'text' }: ModelSpec): Model {
  if (format === 'text' || (typeof format === 'object' && 'type' in format && format.type === 'text'))
    return model;
  const schema = typeof format === 'object' && 'schema' in format ? format.schema : undefined;
  const middleware = defaultSettingsMiddleware({ settings: { responseFormat: { type: 'json', schema } } });
  return wrapLanguageModel({ model, middleware });
}

/** The system prompt serves many tasks, and a conversation with tools is sent again at each turn. */
async function send(spec: ModelSpec, request: ModelRequest, abortSignal: AbortSignal) {
  const { model, options, cacheMark } = await languageModel(spec);
  const { system, messages, tools } = request;
  return generateText({
    model: withFormat(model, spec),
    system:
      system === undefined ? undefined : { role: 'system', content: system, providerOptions: cacheMark },
    messages: messages.map((message) =>
      tools && message === messages.at(-1) ? { ...message, providerOptions: cacheMark } : message,
    ),
    tools: tools && mapValues(tools, toolOf),
    temperature: spec.temperature,
    maxOutputTokens: spec.maxTokens,
    providerOptions: options,
    // An address in a row is the provider's to fetch. A worker that did so could be sent anywhere by a data file.
    experimental_download: (urls) => Promise.resolve(urls.map(() => null)),
    maxRetries: 0,
    abortSignal,
  });
}

/** The candidate's fault is returned, and any other is thrown. */
function faultOf(spec: ModelSpec, error: unknown): string {
  const who = nameOf(spec);
  if (error instanceof InputError || error instanceof AccessError) throw error;
  if (InvalidArgumentError.isInstance(error))
    throw new InputError(`${who} does not support these settings: ${messageOf(error.cause ?? error)}`);
  if (!APICallError.isInstance(error) && /credential|invalid_grant/i.test(messageOf(error)))
    throw new AccessError(redacted(`${who} has no valid credentials: ${messageOf(error)}`));
  if (!APICallError.isInstance(error) || (error.statusCode ?? 0) < 300) throw transportFailure(who, error);
  const { statusCode: status = 0, responseHeaders: headers = {}, responseBody: body = '' } = error;
  if ([404, 405].includes(status) && spec.baseUrl !== undefined && hasOwnProtocol(spec))
    throw new InputError(`${who} was not found at ${spec.baseUrl} (${status}). ${adviceOnProtocol(spec)}`);
  return candidateFault(who, { status, headers, body });
}

/** One request, with no retries. Failures of the world and of the user are thrown. */
export async function generate(
  spec: ModelSpec,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<{ value: ModelReply; cost: Cost }> {
  const who = nameOf(spec);
  const seconds = spec.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  let result;
  try {
    result = await withDeadline(seconds * 1000, signal, (deadline) => send(spec, request, deadline));
  } catch (error) {
    signal.throwIfAborted();
    return { value: { error: faultOf(spec, error) }, cost: NO_COST };
  }
  if (result === TIMED_OUT) throw new OutageError(`${who} gave no answer within ${seconds} s`);
  const { finishReason, rawFinishReason = '' } = result;
  if (BROKEN_OFF.test(rawFinishReason))
    throw new OutageError(`${who} broke off its answer: ${rawFinishReason}`);
  for (const warning of result.warnings ?? [])
    if (warning.type === 'unsupported' && warning.feature === 'responseFormat')
      throw new InputError(`${who} does not support this responseFormat. ${warning.details ?? 'Remove it.'}`);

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
  if (finishReason === 'content-filter')
    return { value: { error: `${who} refused or filtered the answer` }, cost };
  if (MALFORMED.test(rawFinishReason))
    return { value: { error: `${who} ended with ${rawFinishReason}` }, cost };

  const truncated = finishReason === 'length' || CUT_OFF.test(rawFinishReason);
  const calls = result.toolCalls.map(({ toolCallId: id, toolName: name, input }): ToolCall => ({
    id,
    name,
    input,
  }));
  if (calls.length === 0) return { value: { text: result.text, truncated }, cost };
  if (!request.tools) return { value: { text: result.text.trim() || asAnswer(calls), truncated }, cost };
  const messages = result.response.messages.filter(({ role }) => role === 'assistant');
  return { value: { text: result.text, truncated, toolUse: { calls, messages } }, cost };
}
