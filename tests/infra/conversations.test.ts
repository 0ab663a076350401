// Rows of conversations, tools and assertions, as they become tasks.
import { chooseColumns } from '../../infra/data/columns';
import { numberedRows, tableOfObjects, tableOfValue } from '../../infra/data/json-rows';
import { withAssertions } from '../../infra/data/promptfoo-tests';
import { tasksOf } from '../../infra/data/read-tasks';
import { traceStepOf } from '../../infra/gateway/trace';

function read(rows, options) {
  const table = withAssertions(tableOfObjects('rows', numberedRows(rows)));
  return tasksOf(table, chooseColumns(table, { meta: [] }), options);
}

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const system = (content) => ({ role: 'system', content });
const CALL = { id: 'c1', type: 'function', function: { name: 'weather', arguments: '{"city":"Oslo"}' } };
const CALLED = { role: 'assistant', content: '', tool_calls: [CALL] };
const RESULT = { role: 'tool', tool_call_id: 'c1', content: 'Snow' };

describe.each([
  [
    "OpenAI's chat",
    {
      messages: [
        system('Be brief.'),
        user('Oslo?'),
        { ...CALLED, content: null },
        RESULT,
        assistant('It snows.'),
      ],
    },
  ],
  [
    "Anthropic's",
    {
      system: [{ type: 'text', text: 'Be brief.' }],
      messages: [
        user([{ type: 'text', text: 'Oslo?' }]),
        assistant([
          { type: 'thinking', thinking: 'It snows.' },
          { type: 'tool_use', id: 'c1', name: 'weather', input: { city: 'Oslo' } },
        ]),
        user([{ type: 'tool_result', tool_use_id: 'c1', content: [{ type: 'text', text: 'Snow' }] }]),
        assistant([{ type: 'text', text: 'It snows.' }]),
      ],
    },
  ],
  [
    "the Responses API's, as text in a cell",
    {
      input: JSON.stringify([
        { role: 'developer', content: 'Be brief.' },
        user([{ type: 'input_text', text: 'Oslo?' }]),
        { type: 'function_call', call_id: 'c1', ...CALL.function },
        { type: 'function_call_output', call_id: 'c1', output: 'Snow' },
        assistant([{ type: 'output_text', text: 'It snows.' }]),
      ]),
    },
  ],
])('a log in %s shape', (_, row) => {
  test('is sent without its system prompt and its answer, which is expected', () => {
    const [task] = read([row]);
    expect(task).toMatchObject({ messages: [user('Oslo?'), CALLED, RESULT], expected: 'It snows.' });
    expect(JSON.stringify([task.input, task.messages])).not.toMatch(/It snows|Be brief/);
  });

  test('is cut before its call where that is scored, and stays the same task', () => {
    expect(read([row], { scoresCalls: true })[0]).toMatchObject({
      messages: [user('Oslo?')],
      expected: { name: 'weather', arguments: { city: 'Oslo' } },
      identity: read([{ messages: [user('oslo?'), assistant('Rain.')] }])[0].identity,
    });
  });
});

test('a system message that differs from row to row is part of the task', () => {
  const rows = ['Ann', 'Bo'].map((name) => ({
    messages: [system(`You talk to ${name}.`), user('Who am I?')],
    ideal: name,
  }));
  expect(read(rows).map(({ messages }) => messages)).toEqual(rows.map(({ messages }) => messages));
});

test('a logged answer is hidden although a column has the expected one', () => {
  expect(read([{ messages: [user('2 + 2?'), assistant('5')], expected: '4' }])[0]).toMatchObject({
    input: '2 + 2?',
    expected: '4',
  });
});

test('the same question about two images is two tasks', () => {
  const tasks = read(['a.png', 'b.png'].map((image) => ({ question: 'What is it?', image, answer: 'x' })));
  expect(tasks[0].messages[0].content).toEqual([
    { type: 'text', text: 'What is it?' },
    { type: 'image_url', image_url: { url: 'a.png' } },
  ]);
  expect(tasks[0].identity).not.toBe(tasks[1].identity);
});

test('an object of splits gives each row its split, and any other names are refused', () => {
  const rows = [{ input: 'a' }];
  expect(tableOfValue({ train: rows, dev: rows, Test: rows }, 'f').rows.map(({ split }) => split)).toEqual([
    'train',
    'validation',
    'test',
  ]);
  expect(() => tableOfValue({ train: rows, extra: rows }, 'f')).toThrow(
    /several lists of rows \("train" and "extra"\)/,
  );
});

test.each([
  [
    { messages: [user('Hi'), CALLED, user('Well?'), assistant('x')] },
    /row 1: the call of weather has no result/,
  ],
  [{ messages: [user('Hi'), RESULT, assistant('x')] }, /result has no call/],
  [
    { messages: [user([{ type: 'input_audio' }]), assistant('x')] },
    /message 1 has a part of type "input_audio"/,
  ],
  [{ messages: [user('Hi'), { role: 'critic', content: 'No' }] }, /message 2 has the role "critic"/],
  [
    { messages: [user('Hi'), { ...CALLED, tool_calls: [{ function: { name: '' } }] }] },
    /a tool call has no name/,
  ],
  [{ messages: [user('Hi')] }, /no logged answer/],
  [{ input: 'Hi', answer: 'x', tools: [{ name: 'look up' }] }, /tool 1: name: must be up to 64/],
  [
    { input: 'Hi', answer: 'x', tools: [{ name: 'web', type: 'web_search' }] },
    /only functions are supported/,
  ],
  [{ q: 'Hi', __expected: 'javascript: output.length < 9' }, /the assertion "javascript" is not supported/],
  [{ q: 'Hi', __expected: 'similar(0.8): hello' }, /the assertion "similar" is not supported/],
  [{ q: 'Hi', __expected: 'file://check.py' }, /the assertion "file" is not supported/],
  [{ q: 'Hi', __expected: 'regex: (' }, /"regex" has an unusable value/],
  [
    { vars: { q: 'Hi' }, assert: [{ type: 'equals', value: 'x', transform: 'output.trim()' }] },
    /"transform" in the assertion/,
  ],
  [
    { vars: { q: 'Hi' }, assert: [{ type: 'equals', value: '{{ q | upper }}' }] },
    /\{\{ q \| upper \}\} is not supported/,
  ],
])('a row that can not be used is refused with its cause: %#', (row, message) => {
  expect(() => read([row], { checkExpected: () => undefined })).toThrow(message);
});

describe('a request through the gateway is a step of the trace', () => {
  const stream = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  const asked = { messages: [system('Plan.'), user('Oslo?'), CALLED, RESULT] };

  test.each([
    ['a chat completion', asked, JSON.stringify({ choices: [{ message: assistant('It snows.') }] })],
    [
      'its stream',
      asked,
      stream(...['It ', 'snows.'].map((content) => ({ choices: [{ delta: { content } }] }))),
    ],
    [
      "Anthropic's stream",
      { system: 'Plan.', messages: asked.messages.slice(1) },
      stream({ type: 'content_block_delta', delta: { text: 'It snows.' } }, { type: 'message_stop' }),
    ],
    [
      'a streamed response',
      { instructions: 'Plan.', input: asked.messages.slice(1) },
      stream(
        { delta: 'It' },
        { response: { output: [assistant([{ type: 'output_text', text: 'It snows.' }])] } },
      ),
    ],
  ])('%s', (_, body, reply) => {
    expect(traceStepOf(body, reply)).toEqual({ input: 'system: Plan.\ntool: Snow', output: 'It snows.' });
  });
});

test("a tool from Parquet loses the other tools' properties, and stray letters are no choices", () => {
  const properties = { city: { type: 'string', enum: null }, order: null };
  const [task] = read([
    { question: 'Oslo?', c: 1, d: 2, tools: [{ name: 'weather', parameters: { properties } }] },
  ]);
  expect([task.input, task.tools[0].function.parameters]).toEqual([
    'Oslo?',
    { type: 'object', properties: { city: { type: 'string' } } },
  ]);
});
