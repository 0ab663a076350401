// Each shape of data file, from its bytes to its score. One model always answers rightly, and one wrongly.
import { join } from 'node:path';
import { range } from '../../core/collections';
import { Project, ROOT } from '../support/project';
import { chatCompletion, mockProvider } from '../support/provider';

const NUMBERS = range(8, 1);
const PNG = Buffer.from('89504e470d0a1a0a', 'hex');
const TOOL = { name: 'note', description: 'Notes a word.', input_schema: { type: 'object' } };
const lines = (rowOf) => NUMBERS.map((number) => `${JSON.stringify(rowOf(number))}\n`).join('');
const plain = (number) => ({ question: `Say word ${number}`, answer: `w${number}` });
const asked = (number) => ({ role: 'user', content: `Say word ${number}` });

const FILES = {
  'splits.json': {
    train: NUMBERS.slice(0, 4).map(plain),
    validation: [5, 6].map(plain),
    test: [7, 8].map(plain),
  },
  'choices.jsonl': lines((number) => ({
    question: `Choose word ${number}`,
    choices: { label: ['A', 'B'], text: ['other', `w${number}`] },
    answerKey: 'B',
  })),
  'evals.jsonl': lines((number) => ({
    input: [{ role: 'system', content: 'Be brief.' }, asked(number)],
    ideal: [`w${number}`, `word ${number}`],
  })),
  'chat.jsonl': lines((number) => ({
    messages: [asked(number), { role: 'assistant', content: `w${number}` }],
  })),
  'calls.jsonl': lines((number) => ({
    tools: [TOOL],
    messages: [
      asked(number),
      {
        role: 'assistant',
        content: [{ type: 'tool_use', id: 't', name: 'note', input: { word: `w${number}` } }],
      },
    ],
  })),
  'images.csv': `question,image,answer\n${NUMBERS.map((number) => `What is it?,${number}.png,w${number}\n`).join('')}`,
  ...Object.fromEntries(
    NUMBERS.map((number) => [`${number}.png`, Buffer.concat([PNG, Buffer.from(`word ${number}`)])]),
  ),
  'more.csv': `n,__expected1,__expected2\n${[5, 6, 7, 8].map((n) => `${n},icontains: W${n},llm-rubric: Is a word\n`).join('')}`,
  'promptfooconfig.yaml': `
prompts: ['Say word {{n}}']
providers: [{ id: 'openai:chat:right', config: { temperature: 0 } }]
defaultTest: { assert: [{ type: not-contains, value: sorry }] }
tests:
  - { vars: { n: ['1', '2', '3', '4'] }, assert: [{ type: equals, value: 'w{{n}}' }] }
  - file://more.csv
`,
};

const SCRIPT = `
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
const require = createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
const { parquetWriteBuffer } = await import(require.resolve('hyparquet-writer'));
const rows = ${JSON.stringify(NUMBERS.map(plain))};
const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => row[name]), type: 'STRING' }));
writeFileSync('rows.parquet', Buffer.from(parquetWriteBuffer({ columnData })));
const sheet = [['My tasks'], [], ['Question', 'Answer'], ...rows.map(Object.values), ['Total']];
await require('write-excel-file/node')(sheet).toFile('rows.xlsx');

const ratchet = new (require('agent-ratchet').Ratchet)();
const scoreOf = async (path, model) => {
  const amend = (source) => ({ ...source, value: { ...source.value, name: path, agent: { model } } });
  const config = path.startsWith('promptfoo') ? path : { data: { path }, artifacts: { prompt: {} } };
  const { score, tasks, error } = await ratchet.evaluate(config, { amend });
  return error ?? (tasks.length === 2 ? score : tasks);
};
const scores = process.argv.slice(2).map(async (path) => [path, [await scoreOf(path, 'right'), await scoreOf(path, 'wrong')]]);
console.log(JSON.stringify(Object.fromEntries(await Promise.all(scores))));
process.exit();
`;

function answer({ json: { model, messages, tools }, system, user }) {
  if (system.includes('Rubric')) return `{"score": ${Number(/w\d/.test(JSON.parse(user).answer))}}`;
  const image = messages.at(-1).content[1]?.image_url?.url.replace('data:image/png;base64,', '');
  const [, number] = /word (\d)/.exec(image ? Buffer.from(image, 'base64').toString() : user);
  const word = model === 'right' ? `w${number}` : 'other';
  if (tools) return chatCompletion('', { toolCalls: [[tools[0].function.name, { word }]] });
  return user.includes('Choose') ? new RegExp(`(\\w)\\. ${word}`).exec(user)[1] : word;
}

test('[thorough] every shape of file scores 1 with right answers and 0 with wrong ones, and no answer is sent', async () => {
  const provider = await mockProvider(answer);
  const project = new Project({ ...FILES, 'shapes.mjs': SCRIPT }, { OPENAI_BASE_URL: provider.url });
  const shapes = [
    'rows.parquet',
    'rows.xlsx',
    ...Object.keys(FILES).filter((name) => !/png$|^more/.test(name)),
  ];
  const { stdout, stderr } = await project.node(['shapes.mjs', ...shapes]).ended;

  expect(stdout ? JSON.parse(stdout) : stderr).toEqual(
    Object.fromEntries(shapes.map((name) => [name, [1, 0]])),
  );
  const sent = provider.requests.filter(
    ({ system, user }) => !system.includes('Rubric') && !user.includes('Choose'),
  );
  expect(sent.filter(({ json }) => /\bw\d\b/.test(JSON.stringify(json)))).toEqual([]);
});
