import { Ratchet } from '../../client';
import { Project } from '../support/project';
import { chatCompletion, mockProvider } from '../support/provider';
import { ifThorough } from '../support/thorough';
import { csvOf, rowsOf } from '../support/world';

const ONLY_THOUGHT = chatCompletion('', { finish: 'length' });

function projectFor(baseUrl, changes) {
  const config = {
    data: { path: 'tasks.csv' },
    artifacts: { prompt: { initial: 'Be right.' } },
    agent: { model: 'gpt-4o-mini', baseUrl },
    ...changes,
  };
  return new Project({ 'ratchet.yaml': config, 'tasks.csv': csvOf(rowsOf(48)) });
}

test.each([
  ['reasoning uses up the reply', {}, () => ONLY_THOUGHT, /answered none of 8.*maxTokens is 4096/, 8],
  ...ifThorough(
    [
      "the proposer's replies are cut off",
      {},
      ({ system }) => (system.includes('<proposal>') ? ONLY_THOUGHT : 'fail'),
      /proposer.maxTokens is 8192/,
      9,
    ],
    [
      'the judge fails even the expected answers',
      { scorer: 'judge' },
      ({ system }) => (system.includes('Rubric') ? '{"score": 0, "feedback": "No."}' : 'fail'),
      /the scorer gave 0.*"No\."/,
      24,
    ],
    [
      "the judge's replies are cut off",
      { scorer: 'judge' },
      ({ system }) => (system.includes('Rubric') ? ONLY_THOUGHT : 'fail'),
      /the judge's replies are cut off/,
      4,
    ],
  ),
  [
    'the budget is less than one request',
    { budget: { usd: 0.001 } },
    () => 'fail',
    /doesn't pay.*\$0\.0025/,
    0,
  ],
])('a run stops before its search, with exit 2, if %s', async (_, changes, answer, cause, requests) => {
  const provider = await mockProvider(answer);
  const { status, error } = await projectFor(provider.url, changes).json('run', { code: 2 });
  expect([status, error, provider.requests.length]).toEqual([
    'failed',
    expect.stringMatching(cause),
    requests,
  ]);
});

test.each([
  [{}, { calls: 4000, usd: 10 }],
  [{ budget: { calls: 4000 } }, { calls: 4000 }],
  [{ agent: { model: 'ollama/qwen3' } }, { calls: 4000 }],
])('with %j, the budget is %j', async (changes, budget) => {
  const { home, folder } = projectFor('http://127.0.0.1:1/v1', changes);
  expect((await new Ratchet({ home }).validate(folder)).budget).toEqual(budget);
});
