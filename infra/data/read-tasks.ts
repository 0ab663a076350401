// Makes tasks of a table's rows.
import { isNumber, isSafeNumber } from 'lossless-json';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import { asText, type Json } from '../../core/json';
import { hasAssertions, testIn } from '../../core/scorers/assertions';
import { transcriptOf, withParts, type MessagePart } from '../../core/tasks/conversation';
import type { StoredTask } from '../../core/tasks/task';
import { folded } from '../../core/text';
import { hashBytes } from '../store/hashing';
import { chatIn, sharedSystemOf, toolsIn, type ChatOptions } from './chat-rows';
import { choiceWriter } from './choices';
import { ASKED, identityColumnsOf, type Columns } from './columns';
import { imagesIn } from './images';
import { MOST_CELL_CHARS, type Row, type Table } from './table';

/** An editor that curls the quotes must not make a training row look new. */
function identityOf(text: string): string {
  return folded(text.normalize('NFKC')).replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[–—]/g, '-');
}

export interface TaskOptions {
  /** The columns that a task's identity is made of; by default its input's. */
  identity?: string[];
  /** The columns that a template names: as the template has them, and their keys. */
  template?: [string, string][];
  /** Why a row's expected value is of no use to the scorer. If this is given, every row needs one. */
  checkExpected?: (expected: Json) => string | undefined;
  /** A conversation is cut where its tool is chosen. */
  scoresCalls?: boolean;
}

export function tasksOf(table: Table, columns: Columns, options: TaskOptions = {}): StoredTask[] {
  if (table.rows.length === 0) throw new InputError(`${table.source} has no rows`);
  const givenIds = table.rows.map((row) => writtenIn(row, 'id').trim());
  const hasIds =
    !givenIds.includes('') && new Set(givenIds).size === givenIds.length && columns.expected !== 'id';
  const seen = new Map<string, number>();
  const [listed] = columns.choices ?? [];
  const writeChoices = listed === undefined ? undefined : choiceWriter(table, listed, columns.expected);

  const { chat: column } = columns;
  const chat =
    column === undefined
      ? undefined
      : { column, replaced: sharedSystemOf(table, column), scoresCalls: options.scoresCalls };
  const read = (row: Row): Omit<StoredTask, 'id'> => {
    try {
      return taskOf(row, columns, { ...options, writeChoices, chat });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${table.source}, ${row.place}: ${error.message}`);
    }
  };

  return table.rows.map((row, index) => {
    const task = read(row);
    // Not the row's number, which changes when the file is sorted or grows.
    const count = (seen.get(task.identity) ?? 0) + 1;
    seen.set(task.identity, count);
    const id = task.identity.slice(0, 12) + (count === 1 ? '' : `-${count}`);
    return { id: hasIds ? (givenIds[index] ?? id) : id, ...task };
  });
}

function writtenIn({ cells, written = {} }: Row, key: string): string {
  return own(written, key) ?? asText(own(cells, key));
}

/** A hook gets JSON values, unless a number has more digits than they hold. */
function valueIn({ cells, written = {} }: Row, key: string): Json {
  const text = own(written, key);
  const losesDigits = text
    ?.match(/-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi)
    ?.some((digits) => isNumber(digits) && !isSafeNumber(digits));
  return (losesDigits ? text : own(cells, key)) ?? null;
}

function textIn(row: Row, key: string): string {
  const text = writtenIn(row, key);
  if (text.length > MOST_CELL_CHARS)
    throw new InputError(`"${key}" is longer than the limit of ${MOST_CELL_CHARS} characters`);
  return text.normalize('NFC');
}

type RowOptions = TaskOptions & { writeChoices?: ReturnType<typeof choiceWriter>; chat?: ChatOptions };

/** The input's columns of text, each under its name if there are several. */
function textsOf(row: Row, columns: Columns, { writeChoices }: RowOptions, mayBeEmpty: boolean): string {
  const keys = columns.input.filter((key) => key !== columns.chat && !columns.images.includes(key));
  const parts = keys.map((key) => [key, textIn(row, key)] as const).filter(([, text]) => text.trim() !== '');
  if (!mayBeEmpty && parts.every(([key]) => columns.choices?.includes(key)))
    throw new InputError(`the input ("${columns.input.join('", "')}") is empty`);
  return parts
    .map(([key, text]) => {
      const choices = key === columns.choices?.[0] ? writeChoices?.(own(row.cells, key)) : undefined;
      return keys.length === 1 ? text : `${key}:${choices ?? ` ${text}`}`;
    })
    .join('\n');
}

function expectedIn(row: Row, key: string | undefined, logged: Json | undefined, options: RowOptions) {
  const cell = key === undefined ? undefined : valueIn(row, key);
  const text = key === undefined ? '' : textIn(row, key);
  const given = text.trim() === '' ? undefined : typeof cell === 'object' ? cell : text;
  const expected = given ?? (asText(logged).trim() === '' ? undefined : logged);
  if (expected !== undefined && hasAssertions(expected)) testIn(expected);
  if (!options.checkExpected) return expected;
  if (key === undefined && expected === undefined)
    throw new InputError('it ends in no logged answer, and there is no expected column');
  const problem = expected === undefined ? 'is empty' : options.checkExpected(expected);
  if (problem === undefined) return expected;
  throw new InputError(
    `${key === undefined ? 'the logged answer' : `the expected value ("${key}")`} ${problem}`,
  );
}

function taskOf(row: Row, columns: Columns, options: RowOptions): Omit<StoredTask, 'id'> {
  const chat = options.chat && chatIn(row, options.chat);
  const images = columns.images
    .flatMap((key) => imagesIn(own(row.cells, key)))
    .map((url): MessagePart => ({ type: 'image_url', image_url: { url } }));
  const hasMessages = chat !== undefined || images.length > 0;
  const text = textsOf(row, columns, options, hasMessages);
  const messages = hasMessages
    ? withParts(chat?.sent ?? [], [...(text ? [{ type: 'text' as const, text }] : []), ...images])
    : undefined;

  // By value, so that a tool which rewrites 3.10 as 3.1 doesn't make a training row look new.
  const identity = (options.identity ?? identityColumnsOf(columns)).map((key) =>
    identityOf(
      key.endsWith(ASKED)
        ? chatIn(row, { column: key.slice(0, -ASKED.length) }).asked
        : asText(own(row.cells, key)),
    ),
  );
  return {
    input: messages ? transcriptOf(messages) : text,
    messages,
    tools: toolsIn(row, columns.tools),
    expected: expectedIn(row, columns.expected, chat?.logged, options),
    meta: Object.fromEntries(columns.meta.map(([name, key]) => [name, valueIn(row, key)])),
    identity: hashBytes(JSON.stringify(identity)).slice(0, 24),
    columns: options.template?.length
      ? Object.fromEntries(options.template.map(([name, key]) => [name, textIn(row, key)]))
      : undefined,
  };
}
