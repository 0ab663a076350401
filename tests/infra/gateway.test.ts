import { prepare, readReply, ROUTES, withoutSessionIds } from '../../infra/gateway/dialects';

const stream = (...events) => events.map((event) => `event: x\ndata: ${JSON.stringify(event)}\n\n`).join('');
const START = {
  type: 'message_start',
  message: { usage: { input_tokens: 7, cache_read_input_tokens: 3, output_tokens: 1 } },
};

test.each([
  [stream(START, { type: 'message_delta', usage: { output_tokens: 5 } }, { type: 'message_stop' })],
  [
    stream({
      type: 'response.completed',
      response: { usage: { input_tokens: 10, output_tokens: 5, input_tokens_details: { cached_tokens: 3 } } },
    }),
  ],
  [
    JSON.stringify({
      usage: { prompt_tokens: 10, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 3 } },
    }),
  ],
])('usage is read from %j', (reply) => {
  expect(readReply({}, reply).tokens).toEqual({ input: 10, output: 5, cacheRead: 3, cacheWrite: 0 });
});

test.each(['', '{"choices": [', stream(START), stream({ choices: [{ finish_reason: 'abort' }] })])(
  '%j is no reply',
  (reply) => {
    expect(readReply({}, reply).isWhole).toBe(false);
  },
);

test.each([
  [stream(START, { type: 'error', error: { type: 'overloaded_error' } }, { type: 'message_stop' }), 502],
  [stream({ type: 'error', error: { type: 'rate_limit_error' } }), 429],
  [stream({ type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } }), 400],
  ['{"error": {"code": 402}}', 402],
  ['{"error": null, "choices": []}', undefined],
])('the error in %j has the status %s', (reply, status) => {
  expect(readReply({}, reply).failure?.status).toBe(status);
});

test('a stream keeps its usage chunk only for a client that asked for it', () => {
  const text = stream({ choices: [{ finish_reason: 'stop' }] });
  const reply = text + stream({ choices: [], usage: { prompt_tokens: 10 } });
  expect(readReply({ stream: true }, reply)).toMatchObject({
    asRequested: text,
    isWhole: true,
    tokens: { input: 10 },
  });
  expect(readReply({ stream: true, stream_options: { include_usage: true } }, reply).asRequested).toBe(reply);
});

test("Codex's tool output matches its recording whatever time it took", () => {
  const request = (seconds, output) =>
    withoutSessionIds({
      input: [{ output: `Chunk ID: a${seconds}\nWall time: ${seconds} seconds\nOutput:\n${output}` }],
    });
  expect(request(0.1, 'Hello')).toEqual(request(0.2, 'Hello'));
  expect(request(0.1, 'Hello')).not.toEqual(request(0.1, 'Bye'));
});

test('under a budget every reply has a limit', () => {
  expect(prepare(ROUTES[0], { n: 2 }, true)).toEqual({
    body: { n: 2, max_completion_tokens: 16_384 },
    mostOutput: 32_768,
  });
  expect(prepare(ROUTES[0], {}, false).body).toEqual({});
});

test('a restarted client matches its recording despite new session ids, but not with new content', () => {
  const request = (id, content) =>
    withoutSessionIds({ prompt_cache_key: id, metadata: { id }, input: [{ id, content }] });
  expect(request('a', 'Hello')).toEqual(request('b', 'Hello'));
  expect(request('a', 'Hello')).not.toEqual(request('a', 'Bye'));
});
