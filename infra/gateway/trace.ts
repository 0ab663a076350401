// Reads a request that went through the gateway, and its reply, as a step of the agent's trace.
import { attempt } from 'es-toolkit/util';
import { asText, isRecord, parseJson, type Json } from '../../core/json';
import type { TraceStep } from '../../core/proposer/trace';
import { readMessages, transcriptOf } from '../../core/tasks/conversation';

function at(value: unknown, ...path: (string | number)[]): Json | undefined {
  return path.reduce<unknown>(
    (inner, key) => (typeof inner === 'object' && inner !== null ? Reflect.get(inner, key) : undefined),
    value,
  ) as Json | undefined;
}

/** An agent may send what no task may hold, such as audio. The proposer then gets its JSON. */
function inWords(items: Json[], isRequest: boolean): string {
  const [, messages] = attempt(() => readMessages(items));
  if (!messages) return JSON.stringify(items);
  // An agent sends its whole conversation each time, and the earlier steps have the rest.
  const replied = isRequest ? messages.findLastIndex(({ role }) => role === 'assistant') : -1;
  return transcriptOf(messages.filter(({ role }, index) => role === 'system' || index > replied));
}

function requestIn(body: Record<string, unknown>): string {
  const system = at(body, 'system') ?? at(body, 'instructions');
  const sent = at(body, 'messages') ?? at(body, 'input') ?? at(body, 'prompt') ?? '';
  const messages = Array.isArray(sent) ? sent : [{ role: 'user', content: sent }];
  return inWords([...(system ? [{ role: 'system', content: system }] : []), ...messages], true);
}

function replyIn(text: string): string {
  const events = Array.from(text.matchAll(/^data: ?(.*)$/gm), ([, data = '']) => parseJson(data));
  const whole = parseJson(text) ?? at(events.findLast(isRecord), 'response');
  if (whole === undefined) return events.map(deltaIn).join('');
  const message = at(whole, 'choices', 0, 'message') ?? (at(whole, 'role') ? whole : undefined);
  const items = message ? [message] : at(whole, 'output');
  return Array.isArray(items) ? inWords(items, false) : asText(at(whole, 'choices', 0, 'text') ?? whole);
}

function deltaIn(event: Json | undefined): string {
  const delta = at(event, 'choices', 0, 'delta') ?? at(event, 'delta');
  const call = at(delta, 'tool_calls', 0, 'function') ?? at(event, 'content_block');
  const name = asText(at(call, 'name'));
  const pieces = [at(delta, 'content'), at(delta, 'text'), at(delta, 'partial_json'), at(call, 'arguments')];
  return (name && `\ncalls ${name} `) + pieces.map(asText).join('');
}

export function traceStepOf(body: Record<string, unknown>, reply: string): TraceStep {
  return { input: requestIn(body), output: replyIn(reply).trim() };
}
