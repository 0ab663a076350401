import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseModelName } from '../../core/config/model-names';
import { candidateFault } from '../../infra/http/failures';
import { generate, mostCostOf } from '../../infra/models/generate';
import { afterTest, scratchFolder } from '../support/cleanup';
import { mockProvider } from '../support/provider';

const REQUEST = { system: 'Be brief.', messages: [{ role: 'user', content: 'Hello' }] };

test.each([
  ['openai/gpt-5', 'authorization', '/v1/chat/completions'],
  ['openrouter/meta-llama/llama-3:free', 'authorization', '/v1/chat/completions'],
  ['my-local-model', 'authorization', '/v1/chat/completions'],
  ['claude-sonnet-4-5', 'x-api-key', '/v1/messages'],
  ['gemini-2.5-flash', 'x-goog-api-key', '/v1/models/gemini-2.5-flash:generateContent'],
])('%s is called in its own dialect, with the key as it is at that moment', async (name, header, url) => {
  const provider = await mockProvider(() => 'Hi');
  const model = {
    ...parseModelName(name, true),
    baseUrl: provider.url,
    apiKeyEnv: 'TEST_KEY',
    maxTokens: 9,
    price: { input: 1, output: 2 },
  };
  process.env.TEST_KEY_FILE = join(scratchFolder(), 'key');
  afterTest(() => delete process.env.TEST_KEY_FILE);

  for (const key of ['first-key', 'second-key']) {
    writeFileSync(process.env.TEST_KEY_FILE, `${key}\n`);
    const { value, cost } = await generate(model, REQUEST, new AbortController().signal);
    expect(provider.requests.at(-1)).toMatchObject({
      url,
      system: 'Be brief.',
      user: 'Hello',
      headers: { [header]: expect.stringContaining(key) },
    });
    expect([value.text, cost]).toEqual(['Hi', { tokens: 25, usd: 30 / 1e6 }]);
    expect(mostCostOf(model, REQUEST).usd).toBeGreaterThan(cost.usd);
  }
});

test.each([
  [408, '', 'OutageError'],
  [429, 'slow down', 'OutageError'],
  [529, 'overloaded', 'OutageError'],
  [401, '', 'AccessError'],
  [429, '{"error": {"code": "insufficient_quota"}}', 'AccessError'],
  [400, 'Your credit balance is too low', 'AccessError'],
  [400, 'API_KEY_INVALID', 'AccessError'],
  [404, 'no such model', 'InputError'],
  [307, '', 'InputError'],
])('%d %j is an %s, never a score', (status, body, name) => {
  expect(() => candidateFault('it', { status, headers: {}, body })).toThrow(
    expect.objectContaining({ name }),
  );
});

test('Retry-After is passed on', () => {
  expect(() => candidateFault('it', { status: 429, headers: { 'retry-after': '7' }, body: '' })).toThrow(
    expect.objectContaining({ retryAfterMs: 7000 }),
  );
});
