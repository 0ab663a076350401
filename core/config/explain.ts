import type { z } from 'zod';
import { InputError } from '../errors';
import { isRecord } from '../json';

type Issue = z.core.$ZodIssue;

export interface Problem {
  path: PropertyKey[];
  message: string;
}

const KIND_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a finite number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

function fieldName(path: readonly PropertyKey[]): string {
  return path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .replace(/^\./, '');
}

/** A schema's complaints in plain words, each at the field that caused it. */
export function explain(error: z.ZodError, input: unknown): Problem[] {
  const problems = error.issues.flatMap((issue) => problemsOf(issue, [], input));
  // A misspelt key is also a missing one; the misspelling is the cause, so it goes first.
  const isUnknownKey = ({ message }: Problem): number => Number(message.startsWith('unknown key'));
  return problems.sort((a, b) => isUnknownKey(b) - isUnknownKey(a));
}

export function describeProblem({ path, message }: Problem): string {
  return path.length === 0 ? message : `${fieldName(path)}: ${message}`;
}

/** The parsed value, or an input error that has each problem on a line, after `where`. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, where = ''): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const lines = explain(parsed.error, value).map((problem) => where + describeProblem(problem));
  throw new InputError(lines.join('\n'));
}

function valueAt(input: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
    input,
  );
}

function problemsOf(issue: Issue, parent: PropertyKey[], input: unknown): Problem[] {
  const path = [...parent, ...issue.path];
  const value = valueAt(input, path);
  if (issue.code === 'unrecognized_keys') {
    return [{ path: [...path, ...issue.keys.slice(0, 1)], message: issue.message }];
  }
  if (issue.code === 'invalid_key') return [{ path, message: issue.issues[0]?.message ?? issue.message }];
  if (value === undefined && issue.code !== 'custom') return [{ path, message: 'is missing' }];
  if (issue.code === 'invalid_union') {
    const meant = intendedBranch(issue.errors, value);
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path, input));
  }
  if (issue.code === 'invalid_type' && issue.message.startsWith('Invalid input')) {
    const kind = KIND_NAMES[issue.expected] ?? issue.expected;
    return [{ path, message: `must be ${kind}, but is ${describeValue(value)}` }];
  }
  return [{ path, message: issue.message }];
}

/** The branch of a union that the user seems to have meant: one that knows a key which the others don't. */
function intendedBranch(branches: Issue[][], value: unknown): Issue[] | undefined {
  const atRoot = (issues: Issue[], code: string): boolean =>
    issues.some((issue) => issue.path.length === 0 && issue.code === code);
  const fitting = branches.filter((issues) => !atRoot(issues, 'invalid_type'));
  if (Array.isArray(value)) {
    const lists = fitting.filter((issues) =>
      issues.every(({ path, code }) => path.length > 0 || code !== 'invalid_value'),
    );
    return lists.find((issues) => issues.some(({ code }) => code !== 'invalid_type')) ?? lists[0];
  }
  if (!isRecord(value)) return fitting.length === 1 ? fitting[0] : undefined;

  const objects = fitting.filter((issues) => !atRoot(issues, 'invalid_value'));
  const lacksKey = (issues: Issue[]): boolean =>
    issues.some((issue) => issue.path.length === 1 && valueAt(value, issue.path) === undefined);
  const suggestsKey = (issues: Issue[]): boolean =>
    issues.some((issue) => issue.code === 'unrecognized_keys' && issue.message.includes('Did you mean'));
  return objects.find((issues) => !lacksKey(issues)) ?? objects.find(suggestsKey);
}

function describeValue(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'function') return 'a function, which only an agent, a scorer or a proposer may be';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' || typeof value === 'boolean'
    ? JSON.stringify(value).slice(0, 60)
    : typeof value;
}
