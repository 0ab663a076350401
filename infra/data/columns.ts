import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import { InputError } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import { messagesIn } from '../../core/tasks/conversation';
import { choiceColumns } from './choices';
import { imagesIn, looksLikeImage } from './images';
import { columnKey, type Table } from './table';

const INPUT_NAMES = [
  'input',
  'question',
  'prompt',
  'query',
  'text',
  'problem',
  'instruction',
  'task',
  'message',
  'sentence',
  'ticket',
];
/** A question that comes with one of these makes no sense without it. */
const CONTEXT_NAMES = ['context', 'passage', 'body'];
const CHAT_NAMES = ['messages', 'conversation', 'conversations'];
const TOOL_NAMES = ['tools', 'functions'];
const IMAGE_NAME = /^(?:image|img|photo|picture|screenshot)s?_?(?:url|path|file|\d+)?$/;
/** Marks the column of a conversation as an identity that leaves the logged answer out. */
export const ASKED = ' (asked)';
const EXPECTED_NAMES = [
  'expected',
  'expected_output',
  'expected_answer',
  '__expected',
  'answer',
  'target',
  'label',
  'category',
  'intent',
  'output',
  'gold',
  'reference',
  'ideal',
  'solution',
  'class',
  'answerkey',
  'answer_key',
  'correct_answer',
];

export interface ColumnRequest {
  input?: string[];
  expected?: string;
  meta: string[];
  /** With fixtures, a column of file names is never taken for images. */
  files?: string;
}

export interface Columns {
  input: string[];
  /** Those among them that hold a question's choices. */
  choices?: string[];
  /** Those that hold a conversation, and images. */
  chat?: string;
  images: string[];
  /** The column of each row's function tools. */
  tools?: string;
  expected?: string;
  /** The name that the config uses, and the column's key. */
  meta: [string, string][];
}

export function knownColumns({ input = [], expected = '', meta }: ColumnRequest): (key: string) => boolean {
  const known = new Set([
    ...INPUT_NAMES,
    ...CHAT_NAMES,
    ...EXPECTED_NAMES,
    'id',
    ...[...input, expected, ...meta].map(columnKey),
  ]);
  return (key) => key !== '' && known.has(key);
}

export function requireColumn(table: Table, name: string, field: string): string {
  const key = columnKey(name);
  if (table.columns.includes(key)) return key;
  throw new InputError(`${field}: ${table.source} has no column "${name}".${suggestion(key, table.columns)}`);
}

export function chooseColumns(table: Table, given: ColumnRequest): Columns {
  const { input = table.defaults?.input, expected: wanted = table.defaults?.expected } = given;
  const request = { ...given, input, expected: wanted };
  const named = request.input?.map((name) => requireColumn(table, name, 'data.input'));
  const meta = request.meta.map((name): [string, string] => [name, requireColumn(table, name, 'data.meta')]);
  const visible = [...(named ?? []), ...meta.map(([, key]) => key)];
  const expected =
    request.expected === undefined
      ? EXPECTED_NAMES.find((key) => table.columns.includes(key) && !visible.includes(key))
      : requireColumn(table, request.expected, 'data.expected');
  if (expected !== undefined && visible.includes(expected)) {
    throw new InputError(
      `data.expected: "${expected}" is also in data.input or data.meta, so the agent would see the answer`,
    );
  }
  const candidates = (named?.length ? named : table.columns).filter((key) => key !== expected);
  const firstIn = (key: string): Json | undefined =>
    own(table.rows.find(({ cells }) => asText(own(cells, key)) !== '')?.cells ?? {}, key);
  const chat = (named?.length ? named : [...CHAT_NAMES, ...INPUT_NAMES]).find(
    (key) => candidates.includes(key) && messagesIn(firstIn(key)),
  );
  const images = candidates.filter((key) => {
    const [first = ''] = imagesIn(firstIn(key));
    const isNamed = request.files === undefined && IMAGE_NAME.test(key) && looksLikeImage(first);
    return isNamed || first.startsWith('data:image/');
  });
  const tools = TOOL_NAMES.find(
    (key) =>
      table.columns.includes(key) &&
      !visible.includes(key) &&
      /^\s*\[\s*\{.*"name"/s.test(asText(firstIn(key))),
  );
  const found = { chat, images, tools, expected, meta };
  if (named?.length) return { ...found, input: named };
  if (chat !== undefined) return { ...found, input: [chat, ...images] };
  const choices = choiceColumns(table).filter((key) => key !== expected && !visible.includes(key));
  const hasText = images.length === 0 || INPUT_NAMES.some((key) => candidates.includes(key));
  const texts = hasText ? guessInput(table, expected) : [];
  return { ...found, input: [...new Set([...texts, ...choices, ...images])], choices };
}

/** The columns by which a new library knows its tasks. */
export function identityColumnsOf({ input, chat }: Columns): string[] {
  return input.map((key) => (key === chat ? key + ASKED : key));
}

function guessInput(table: Table, expected: string | undefined): string[] {
  const present = (keys: string[]): string[] =>
    keys.filter((key) => table.columns.includes(key) && key !== expected);
  const [main] = present(INPUT_NAMES);
  if (main === 'question') return [...present(CONTEXT_NAMES), main];
  if (main === 'input') return [...present(['instruction']), main];
  if (main !== undefined) return [main];
  throw new InputError(
    `${table.source}: which column is the input? Name it with data.input or --input. ` +
      `The header has: ${table.columns.slice(0, 20).join(', ') || 'no columns'}.`,
  );
}
