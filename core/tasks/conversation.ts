// Logged conversations, whichever API they were written for, in the one shape that tasks have: OpenAI's chat messages.
import { z } from 'zod';
import { own } from '../collections';
import { checked } from '../config/explain';
import { InputError } from '../errors';
import { asText, isRecord, parseJson, type Json } from '../json';
import { folded } from '../text';

export type MessagePart = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

export interface MessageCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | MessagePart[];
  tool_calls?: MessageCall[];
  tool_call_id?: string;
}

const ROLES: Record<string, Message['role']> = {
  system: 'system',
  developer: 'system',
  user: 'user',
  human: 'user',
  assistant: 'assistant',
  gpt: 'assistant',
  tool: 'tool',
  function: 'tool',
  // openai/evals writes its worked examples as system messages with these names.
  example_user: 'user',
  example_assistant: 'assistant',
};
const TEXTS = ['text', 'input_text', 'output_text', 'refusal'];
/** A model's reasoning is signed for that model, and can't be sent to another. */
const REASONING = ['thinking', 'redacted_thinking', 'reasoning'];

/** Parquet gives every message and block all the fields that any has, as nulls. */
const word = z.string().nullish();
const called = z.object({ name: z.string(), arguments: z.json().optional() });
const blockSchema = z.object({
  type: z.string(),
  text: word,
  refusal: word,
  image_url: z.union([z.string(), z.object({ url: z.string() })]).nullish(),
  source: z.object({ media_type: word, data: word, url: word }).nullish(),
  id: word,
  name: word,
  input: z.json().optional(),
  tool_use_id: word,
  content: z.json().optional(),
});
const itemSchema = z.object({
  type: word,
  role: word,
  from: word,
  name: word,
  content: z.json().optional(),
  value: word,
  tool_calls: z.array(z.object({ id: word, function: called })).nullish(),
  function_call: called.nullish(),
  tool_call_id: word,
  call_id: word,
  arguments: z.json().optional(),
  output: z.json().optional(),
});

/** The list in a cell, which a CSV file holds as JSON text. Undefined if it is no list of messages. */
export function messagesIn(cell: Json | undefined): Json[] | undefined {
  const list = typeof cell === 'string' && /^\s*\[/.test(cell) ? parseJson(cell) : cell;
  const isMessage = (item: Json): boolean =>
    isRecord(item) &&
    own(ROLES, folded(asText(item.role ?? item.from))) !== undefined &&
    ['content', 'value', 'tool_calls', 'parts'].some((key) => key in item);
  return Array.isArray(list) && list.some(isMessage) ? list : undefined;
}

export function readMessages(items: readonly unknown[]): Message[] {
  const messages: Message[] = [];
  for (const [index, item] of items.entries()) {
    const where = `message ${index + 1}`;
    for (const message of messagesOf(checked(itemSchema, item, `${where}: `), where)) {
      const last = messages.at(-1);
      // The Responses API lists a turn's calls one by one.
      if (message.tool_calls && message.content === '' && last?.role === 'assistant')
        last.tool_calls = [...(last.tool_calls ?? []), ...message.tool_calls];
      else messages.push(message);
    }
  }
  return messages;
}

function callOf(id: string | null | undefined, name: string, given: Json | undefined): MessageCall {
  if (name.trim() === '') throw new InputError('a tool call has no name');
  return { id: id ?? '', type: 'function', function: { name, arguments: asText(given) || '{}' } };
}

function messagesOf(item: z.output<typeof itemSchema>, where: string): Message[] {
  if (REASONING.includes(item.type ?? '')) return [];
  if (item.type === 'function_call')
    return [
      { role: 'assistant', content: '', tool_calls: [callOf(item.call_id, item.name ?? '', item.arguments)] },
    ];
  if (item.type === 'function_call_output')
    return [{ role: 'tool', content: asText(item.output), tool_call_id: item.call_id ?? '' }];

  const speaker = item.name?.startsWith('example_') ? item.name : (item.role ?? item.from ?? item.type ?? '');
  const role = own(ROLES, folded(speaker));
  if (role === undefined) throw new InputError(`${where} has the role "${speaker}", which is not supported`);
  const { parts, calls, results } = blocksOf(item.content ?? item.value ?? '', where);
  const logged = item.tool_calls ?? (item.function_call ? [{ id: '', function: item.function_call }] : []);
  calls.push(...logged.map(({ id, function: made }) => callOf(id, made.name, made.arguments)));
  if (role !== 'user' && parts.some(({ type }) => type === 'image_url'))
    throw new InputError(`${where} has an image, which only a user's message may have`);
  const message: Message = {
    role,
    content: parts.every(({ type }) => type === 'text') ? textOf(parts) : parts,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(role === 'tool' && { tool_call_id: item.tool_call_id ?? '' }),
  };
  return results.length > 0 && parts.length === 0 ? results : [...results, message];
}

function blocksOf(
  content: Json,
  where: string,
): { parts: MessagePart[]; calls: MessageCall[]; results: Message[] } {
  const [parts, calls, results]: [MessagePart[], MessageCall[], Message[]] = [[], [], []];
  const hasBlocks = Array.isArray(content) && content.every((each) => isRecord(each) && 'type' in each);
  if (!hasBlocks) return { parts: [{ type: 'text', text: asText(content) }], calls, results };
  for (const block of checked(z.array(blockSchema), content, `${where}: `)) {
    const { type, image_url: image, source } = block;
    const inline = source?.data && `data:${source.media_type ?? ''};base64,${source.data}`;
    const url = (typeof image === 'string' ? image : image?.url) ?? source?.url ?? inline;
    if (TEXTS.includes(type)) parts.push({ type: 'text', text: block.text ?? block.refusal ?? '' });
    else if (type.includes('image') && url) parts.push({ type: 'image_url', image_url: { url } });
    else if (type === 'tool_use') calls.push(callOf(block.id, block.name ?? '', block.input));
    else if (type === 'tool_result') {
      const inner = blocksOf(block.content ?? '', where).parts;
      if (inner.some((part) => part.type !== 'text'))
        throw new InputError(`${where} has an image in a tool's result, which is not supported`);
      results.push({ role: 'tool', content: textOf(inner), tool_call_id: block.tool_use_id ?? '' });
    } else if (!REASONING.includes(type))
      throw new InputError(`${where} has a part of type "${type}", which is not supported`);
  }
  return { parts, calls, results };
}

export function partsOf(content: Message['content']): MessagePart[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export function textOf(content: Message['content']): string {
  return partsOf(content)
    .map((part) => (part.type === 'text' ? part.text : '[image]'))
    .join('\n');
}

/** For people, judges and proposers. A single message is just its text. */
export function transcriptOf(messages: readonly Message[]): string {
  const said = ({ content, tool_calls: calls = [] }: Message): string =>
    [textOf(content), ...calls.map(({ function: call }) => `calls ${call.name}(${call.arguments})`)]
      .filter(Boolean)
      .join('\n');
  return messages
    .map((each) => (messages.length > 1 ? `${each.role}: ${said(each)}` : said(each)))
    .join('\n');
}

/** Up to the last that the user said. It is the same whatever answer was logged. */
export function askedIn(messages: readonly Message[]): Message[] {
  const last = messages.findLastIndex(({ role }) => role === 'user');
  return last === -1 ? messages.filter(({ role }) => role === 'system') : messages.slice(0, last + 1);
}

/**
 * Parts what the agent is sent from the logged answer. That is the last reply, or with `atFirstReply` the first since the
 * user spoke, which is where a tool is chosen.
 */
export function splitAtAnswer(
  messages: readonly Message[],
  atFirstReply: boolean,
): { sent: Message[]; answer?: Message } {
  const end = atFirstReply
    ? askedIn(messages).length
    : messages.findLastIndex(({ role }) => role !== 'assistant') + 1;
  const replies = messages.slice(end).filter(({ role }) => role === 'assistant');
  return { sent: withPairedCalls(messages.slice(0, end)), answer: replies.at(atFirstReply ? 0 : -1) };
}

/** Providers refuse a call that has no result, and a result that has no call. Old logs have no ids, and go by order. */
function withPairedCalls(messages: readonly Message[]): Message[] {
  let open: MessageCall[] = [];
  const requireNoneOpen = (): void => {
    if (open[0]) throw new InputError(`the call of ${open[0].function.name} has no result`);
  };
  const paired = messages.map((message, index): Message => {
    if (message.role === 'tool') {
      const call = open.find(({ id }) => !message.tool_call_id || id === message.tool_call_id);
      if (call === undefined) throw new InputError("a tool's result has no call before it");
      open = open.filter((other) => other !== call);
      return { ...message, tool_call_id: call.id };
    }
    requireNoneOpen();
    open = (message.tool_calls ?? []).map((call, at) => ({ ...call, id: call.id || `call_${index}_${at}` }));
    return open.length > 0 ? { ...message, tool_calls: open } : message;
  });
  requireNoneOpen();
  return paired;
}

/** Adds to the last that the user said. */
export function withParts(messages: readonly Message[], added: readonly MessagePart[]): Message[] {
  const last = messages.findLastIndex(({ role }) => role === 'user');
  if (added.length === 0) return [...messages];
  if (last === -1) return [...messages, { role: 'user', content: [...added] }];
  return messages.map((each, at) =>
    at === last ? { ...each, content: [...partsOf(each.content), ...added] } : each,
  );
}

export async function mapImages(
  messages: readonly Message[],
  map: (url: string) => Promise<string>,
): Promise<Message[]> {
  const mapped = async (part: MessagePart): Promise<MessagePart> =>
    part.type === 'text' ? part : { ...part, image_url: { url: await map(part.image_url.url) } };
  return Promise.all(
    messages.map(async ({ content, ...rest }) => ({
      ...rest,
      content: typeof content === 'string' ? content : await Promise.all(content.map(mapped)),
    })),
  );
}
