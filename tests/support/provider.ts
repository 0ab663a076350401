// A mock of the model providers, over HTTP, in each one's own wire format.
import { httpServer } from './http-server';
import { answerFor, ruleFor } from './world';

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

export function chatCompletion(text, { finish = 'stop', toolCalls } = {}) {
  const tool_calls = toolCalls?.map(([name, input], index) => ({
    id: `call_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text, tool_calls };
  const choices = [{ index: 0, message, finish_reason: toolCalls ? 'tool_calls' : finish }];
  return {
    json: {
      id: 'reply',
      created: 1,
      model: 'mock',
      choices,
      usage: { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 },
    },
  };
}

export function anthropicMessage(text) {
  const usage = { input_tokens: 20, output_tokens: 5 };
  return {
    json: { type: 'message', id: 'reply', content: [{ type: 'text', text }], stop_reason: 'end_turn', usage },
  };
}

const DIALECTS = {
  openai: {
    read: ({ messages }) => ({
      system: textOf(messages.find(({ role }) => ['system', 'developer'].includes(role))?.content),
      user: textOf(messages.at(-1).content),
    }),
    write: chatCompletion,
  },
  anthropic: {
    read: ({ system, messages }) => ({ system: textOf(system), user: textOf(messages.at(-1).content) }),
    write: anthropicMessage,
  },
  gemini: {
    read: ({ systemInstruction, contents }) => ({
      system: textOf(systemInstruction?.parts),
      user: textOf(contents.at(-1).parts),
    }),
    write: (text) => ({
      json: {
        candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: 20, candidatesTokenCount: 5, totalTokenCount: 25 },
      },
    }),
  },
};

/** Plays the simulated world's agent and its reflective proposer. */
export function playWorld({ system, user }) {
  if (user.includes('<failure>'))
    return `<proposal>${ruleFor(user.slice(user.indexOf('<failure>')))}</proposal>`;
  const task = /task \d+ of slice \d+/.exec(user)?.[0];
  return task ? answerFor(task, system + user) : '{"ok": true}';
}

/** `answer` returns a text or a whole HTTP reply; returning nothing plays the world. */
export async function mockProvider(answer) {
  const provider = { requests: [], answered: 0 };
  provider.origin = await httpServer(async ({ url, headers, json }) => {
    const dialect =
      DIALECTS[url.includes('/messages') ? 'anthropic' : url.includes(':generate') ? 'gemini' : 'openai'];
    const request = { url, headers, json, ...dialect.read(json) };
    provider.requests.push(request);
    const reply = (await answer?.(request, provider.requests.length)) ?? playWorld(request);
    if ((reply.status ?? 200) === 200 && !reply.hangUp) provider.answered++;
    return typeof reply === 'string' ? dialect.write(reply) : reply;
  });
  provider.url = `${provider.origin}/v1`;
  return provider;
}
