import type { ModelMessage } from 'ai';
import { isRecord, parseJson } from '../../core/json';
import { partsOf, textOf, type Message } from '../../core/tasks/conversation';

/** A task's conversation, less its system messages, as the SDK takes it for every provider. */
export function modelMessagesOf(messages: readonly Message[]): ModelMessage[] {
  const names = new Map<string, string>();
  return messages.flatMap(
    ({ role, content, tool_calls: calls = [], tool_call_id: id = '' }): ModelMessage[] => {
      for (const call of calls) names.set(call.id, call.function.name);
      const text = textOf(content);
      switch (role) {
        case 'system':
          return [];
        case 'user': {
          const parts = partsOf(content).map((part) =>
            part.type === 'text' ? part : { type: 'image' as const, image: part.image_url.url },
          );
          return [{ role, content: parts.every(({ type }) => type === 'text') ? text : parts }];
        }
        case 'assistant': {
          const made = calls.map(({ id: toolCallId, function: call }) => {
            const input = parseJson(call.arguments);
            return {
              type: 'tool-call' as const,
              toolCallId,
              toolName: call.name,
              input: isRecord(input) ? input : {},
            };
          });
          return [{ role, content: [...(text ? [{ type: 'text' as const, text }] : []), ...made] }];
        }
        case 'tool': {
          const output = { type: 'text' as const, value: text };
          return [
            {
              role,
              content: [{ type: 'tool-result', toolCallId: id, toolName: names.get(id) ?? '', output }],
            },
          ];
        }
      }
    },
  );
}

/** With no tool to run, the call itself is the answer. */
export function asAnswer(calls: readonly { name: string; input: unknown }[]): string {
  const made = calls.map(({ name, input }) => ({ name, arguments: input }));
  return JSON.stringify(made.length === 1 ? made[0] : made);
}
