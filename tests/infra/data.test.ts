import { join } from 'node:path';
import { encode } from 'iconv-lite';
import { readTasks } from '../../client/read-data';
import { groupBy, range } from '../../core/collections';
import { fetchHuggingFace } from '../../infra/data/hugging-face';
import { scratchFolder } from '../support/cleanup';
import { httpServer } from '../support/http-server';
import { writeFiles } from '../support/project';
import { withVariables } from '../support/variables';

const ROWS = [
  { text: 'Café, "open"?', label: 'a' },
  { text: 'Two\nlines; one cell', label: 'b' },
  { text: 'Plain', label: 'c' },
];
const delimited = (delimiter) =>
  [
    `text${delimiter}label`,
    ...ROWS.map(({ text, label }) => `"${text.replaceAll('"', '""')}"${delimiter}${label}`),
    '',
  ].join('\n');
const CLEAN = delimited(',');

async function read(content, name = 'tasks.csv') {
  const folder = scratchFolder();
  writeFiles(folder, { [name]: content });
  return (await readTasks(join(folder, name))).tasks;
}

test('a clean file gives its rows', async () => {
  expect(await read(CLEAN)).toMatchObject(ROWS.map(({ text, label }) => ({ input: text, expected: label })));
});

test.each([
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['UTF-16', encode(CLEAN, 'utf16le', { addBOM: true })],
  ['UTF-16 with no mark', encode(CLEAN, 'utf16be')],
  ['little-endian UTF-16 with no mark', encode(CLEAN, 'utf16le')],
  ['big-endian UTF-16', encode(CLEAN, 'utf16be', { addBOM: true })],
  ['UTF-32', encode(CLEAN, 'utf32le', { addBOM: true })],
  ['Windows-1252', encode(CLEAN, 'windows-1252')],
  ['decomposed accents', CLEAN.normalize('NFD')],
  ['semicolons', delimited(';')],
  ['a sep= line', `sep=;\r\n${delimited(';')}`],
  ['tabs', delimited('\t'), 'tasks.tsv'],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['blank rows', `\n${CLEAN.replace(',a\n', ',a\n\n,\n')}\n\n`],
  ['a title above the header', `Tickets, March\n\n${CLEAN}`],
  ['a Markdown fence', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
  ['another header case', CLEAN.replace('text,label', ' Text ,LABEL')],
  ['JSON', `\ufeff${JSON.stringify(ROWS)}`, 'tasks.json'],
  ['JSON in a wrapper', JSON.stringify({ data: ROWS }), 'tasks.json'],
  ['JSON Lines', ROWS.map((row) => JSON.stringify(row)).join('\r\n\r\n'), 'tasks.jsonl'],
])('a file with %s reads like a clean one', async (_, content, name = 'tasks.csv') => {
  expect(await read(content, name)).toEqual(await read(CLEAN));
});

test.each([
  ['', /is empty/],
  ['text,label\n', /has no rows/],
  ['text,label\na,b\nc,d,e\n', /line 3: it has 3 cells/],
  ['text,label\na,b\n"c,d\n', /line 3: a quoted cell is not closed/],
  ['text,Text\na,b\n', /two columns are named "text"/],
  ['question,A,B\n,x,y\n', /line 2: the input .* is empty/],
  ['one,two\na,b\n', /which column is the input/],
  ['{"text": "a"}\n{"text": \n', /line 2: not valid JSON/],
  ['[{"text": "a"},\n{"text": "b"}\n{"text": "c"}\n]', /line 3: not valid JSON \(Comma/],
  [Buffer.concat([Buffer.from('text\nCafé\n'), encode('Crème', 'windows-1252')]), /mixes UTF-8/],
  [encode('问题\n答案\n', 'utf16le'), /save it as UTF-8/],
  [Buffer.from('504b030400', 'hex'), /can't be read as an Excel workbook/],
])('%j is refused with its cause', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ['sums in Windows-1252', encode('input,expected\n5 × 3,15\n½+½,1\n', 'windows-1252'), ['5 × 3', '½+½']],
  [
    'more commas than semicolons',
    'Title\n\ntext;label\nHi, you, there;b\nOh, no;c\n',
    ['Hi, you, there', 'Oh, no'],
  ],
  ['one column of prose', 'text\nHello there\nBye now\n', ['Hello there', 'Bye now']],
])('%s, which counting characters would misread, are read right', async (_, content, inputs) => {
  expect((await read(content)).map(({ input }) => input)).toEqual(inputs);
});

test('curled quotes leave a task the same task', async () => {
  const [[straight], [curled]] = [await read("text\nIt won't - ever"), await read('text\nIt won’t – ever')];
  expect([curled.id, curled.input]).toEqual([straight.id, 'It won’t – ever']);
});

test('numbers in JSON keep their digits', async () => {
  const rows =
    '{"id": 9007199254740993, "input": 3.10, "expected": {"n": 12345678901234567891}}\n{"id": 2, "input": [1e3], "expected": {"n": 1.0}}';
  expect(await read(rows, 'tasks.jsonl')).toMatchObject([
    { id: '9007199254740993', input: '3.10', expected: '{"n":12345678901234567891}' },
    { id: '2', input: '[1e3]', expected: { n: 1 } },
  ]);
});

test.each([
  [{ choices: ['x', 'y'], answer: 'B' }, 'choices:\nA. x\nB. y'],
  [{ choices: ['x', 'y'], answer: 1 }, 'choices:\n0. x\n1. y'],
  [{ options: ['x', 'y'], answer: 2 }, 'options:\n1. x\n2. y'],
  [{ choices: ['x', 'y'], answer: 'y' }, 'choices:\n- x\n- y'],
  [{ choices: { text: ['x', 'y'], label: ['1', '2'] }, answer: '2' }, 'choices:\n1. x\n2. y'],
  [{ A: 'x', B: 'y', answer: 'B' }, 'a: x\nb: y'],
])('the agent is shown the choices of %j', async (row, shown) => {
  const [{ input }] = await read(JSON.stringify([{ question: 'Which?', ...row }]), 'tasks.json');
  expect(input).toBe(`question: Which?\n${shown}`);
});

/** A split that is sorted by its ten labels. */
async function huggingFace(total) {
  const server = { requests: 0, cache: scratchFolder() };
  const origin = await httpServer(({ url }) => {
    if (++server.requests === 2) return { status: 429, headers: { 'retry-after': '0' }, json: {} };
    const [offset, length] = ['offset', 'length'].map((name) => Number(new URLSearchParams(url).get(name)));
    const rows = range(Math.min(length, total - offset), offset).map((number) => ({
      row: { text: `row ${number}`, label: Math.floor((10 * number) / total) },
    }));
    const features = [{ name: 'label', type: { _type: 'ClassLabel', names: [...'abcdefghij'] } }];
    return { json: { features, rows, num_rows_total: total } };
  });
  withVariables({ HF_DATASETS_SERVER_URL: origin });
  server.fetch = async (limit) =>
    (await fetchHuggingFace({ dataset: 'a/b', config: 'default', split: 'train', limit }, server.cache)).rows;
  return server;
}

test('Hugging Face rows are paged, retried, given their label names and cached', async () => {
  const server = await huggingFace(230);
  const rows = await server.fetch();
  expect([rows.length, rows.at(-1).cells]).toEqual([230, { text: 'row 229', label: 'j' }]);
  expect(await server.fetch()).toEqual(rows);
  expect(server.requests).toBe(4);
});

test.each([
  [230, 229],
  [1000, 50],
  [1_000_000, 300],
])('of %d sorted rows, a limit of %d takes each label about equally', async (total, limit) => {
  const rows = await (await huggingFace(total)).fetch(limit);
  expect(new Set(rows.map(({ cells }) => cells.text)).size).toBe(limit);
  const counts = [...groupBy(rows, ({ cells }) => cells.label).values()].map(({ length }) => length);
  expect(counts.map((count) => Math.abs(count - limit / 10) <= 2)).toEqual(Array(10).fill(true));
});
