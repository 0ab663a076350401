import { join } from 'node:path';
import { encode } from 'iconv-lite';
import { readTasks } from '../../client/read-data';
import { range } from '../../core/collections';
import { fetchHuggingFace } from '../../infra/data/hugging-face';
import { afterTest, scratchFolder } from '../support/cleanup';
import { httpServer } from '../support/http-server';
import { writeFiles } from '../support/project';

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
  ['one,two\na,b\n', /which column is the input/],
  ['{"text": "a"}\n{"text": \n', /line 2: not valid JSON/],
  [Buffer.from('504b030400', 'hex'), /is a spreadsheet/],
])('%j is refused with its cause', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('curled quotes leave a task the same task', async () => {
  const [[straight], [curled]] = [await read("text\nIt won't - ever"), await read('text\nIt won’t – ever')];
  expect([curled.id, curled.input]).toEqual([straight.id, 'It won’t – ever']);
});

test('Hugging Face rows are paged, retried, given their label names and cached', async () => {
  let requests = 0;
  process.env.HF_DATASETS_SERVER_URL = await httpServer(({ url }) => {
    if (++requests === 2) return { status: 429, headers: { 'retry-after': '0' }, json: {} };
    const offset = Number(/offset=(\d+)/.exec(url)[1]);
    const rows = range(Math.min(100, 230 - offset), offset).map((number) => ({
      row: { text: `row ${number}`, label: number % 2 },
    }));
    return {
      json: {
        features: [{ name: 'label', type: { _type: 'ClassLabel', names: ['even', 'odd'] } }],
        rows,
        num_rows_total: 230,
      },
    };
  });
  afterTest(() => delete process.env.HF_DATASETS_SERVER_URL);
  const [source, cache] = [{ dataset: 'a/b', config: 'default', split: 'train' }, scratchFolder()];

  const { rows } = await fetchHuggingFace(source, cache);
  expect([rows.length, rows.at(-1).cells]).toEqual([230, { text: 'row 229', label: 'odd' }]);
  expect((await fetchHuggingFace({ ...source, limit: 150 }, cache)).rows).toEqual(rows.slice(0, 150));
  expect(requests).toBe(4);
});
