// Rows that hold a conversation, and the tools that were on offer in it.
import { attempt } from 'es-toolkit/util';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import { asText, parseJson, type Json } from '../../core/json';
import {
  askedIn,
  messagesIn,
  readMessages,
  splitAtAnswer,
  textOf,
  type Message,
} from '../../core/tasks/conversation';
import { readTools, type FunctionTool } from '../../core/tasks/function-tools';
import type { Row, Table } from './table';

export interface ChatOptions {
  column: string;
  /** The system message that is left out, since the artifact takes its place. */
  replaced?: string;
  /** What is scored is the choice of tool. */
  scoresCalls?: boolean;
}

/** Anthropic's API has the system prompt beside the messages. */
export function conversationIn({ cells }: Row, column: string): Message[] {
  const listed = messagesIn(own(cells, column));
  if (listed === undefined) throw new InputError(`"${column}" is not a list of messages`);
  const system = own(cells, 'system');
  return [...(system ? readMessages([{ role: 'system', content: system }]) : []), ...readMessages(listed)];
}

function systemOf([first, ...rest]: Message[]): string | undefined {
  return first?.role === 'system' && rest.some(({ role }) => role === 'user')
    ? textOf(first.content)
    : undefined;
}

/** The system message that every row begins with. One that differs from row to row is part of the task. */
export function sharedSystemOf({ rows }: Table, column: string): string | undefined {
  const systemIn = (row: Row | undefined): string | undefined =>
    row && systemOf(attempt(() => conversationIn(row, column))[1] ?? []);
  const first = systemIn(rows[0]);
  return first !== undefined && rows.every((row) => systemIn(row) === first) ? first : undefined;
}

/** `asked` tells the task from others, whatever its answer and its system prompt. */
export function chatIn(
  row: Row,
  { column, replaced, scoresCalls = false }: ChatOptions,
): { sent: Message[]; asked: string; logged?: Json } {
  const messages = conversationIn(row, column);
  const isReplaced = replaced !== undefined && systemOf(messages) === replaced;
  const { sent, answer } = splitAtAnswer(messages.slice(Number(isReplaced)), scoresCalls);
  // A row of openai/evals may have its question as a system message, and no other.
  const hasUser = sent.some(({ role }) => role === 'user');
  const last = sent.at(-1);
  if (last === undefined) throw new InputError(`"${column}" has no message before the answer`);
  const turns = askedIn(messages).filter(({ role }) => role !== 'system' || !hasUser);
  const calls = (answer?.tool_calls ?? []).map(({ function: call }) => ({
    name: call.name,
    arguments: parseJson(call.arguments) ?? call.arguments,
  }));
  return {
    sent: hasUser ? sent : sent.with(-1, { ...last, role: 'user' }),
    asked: asText(turns.map(({ content }) => content)),
    logged: answer && (scoresCalls || calls.length > 0 ? oneOrAll(calls) : textOf(answer.content)),
  };
}

/** As a model's reply is written. */
function oneOrAll(calls: Json[]): Json {
  return calls.length === 1 ? (calls[0] ?? null) : calls;
}

export function toolsIn({ cells }: Row, column: string | undefined): FunctionTool[] | undefined {
  const tools = column === undefined ? [] : readTools(own(cells, column));
  return tools.length > 0 ? tools : undefined;
}
