import { byText } from './collections';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys: equal values give equal text, and so equal hashes. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => byText(a, b))) : inner,
  );
}

/** Undefined when the text isn't JSON. */
export function parseJson(text: string): Json | undefined {
  // Most of what is tried is plain words, and an exception costs as much as a rollout's scoring.
  if (!/^\s*(?:[[{"\d-]|true|false|null)/.test(text)) return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** As Python writes it: a bare NaN or Infinity is read as the text of that name. */
export function parseReply(text: string): Json | undefined {
  return (
    parseJson(text) ??
    parseJson(
      text.replace(/"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g, (token, word?: string) =>
        word ? `"${word}"` : token,
      ),
    )
  );
}

/** The JSON in a model's reply: all of it, a fenced block, or the span between its outermost brackets. */
export function findJson(text: string): Json | undefined {
  const fenced = /```(?:json)?[ \t]*\r?\n([\s\S]*?)```/i.exec(text)?.[1];
  const span = (open: string, close: string): string =>
    text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  for (const candidate of [text, fenced ?? '', span('{', '}'), span('[', ']')]) {
    const value = parseJson(candidate);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
