// Compares the tool calls in a reply with the expected ones, by name and arguments, in any order.
import { asText, canonicalJson, isRecord, parseJson, type Json } from '../json';
import { clipped } from '../text';
import type { Score } from './score';

interface Call {
  name: string;
  /** Undefined if any will do. */
  arguments?: Json;
}

function callIn(value: Json): Call | undefined {
  if (!isRecord(value)) return undefined;
  const made = isRecord(value.function) ? value.function : value;
  const given = made.arguments ?? made.input ?? undefined;
  if (typeof made.name !== 'string') return undefined;
  return { name: made.name, arguments: typeof given === 'string' ? (parseJson(given) ?? given) : given };
}

/** One call or a list, as any provider writes them. Undefined if it is something else. */
function callsIn(given: Json): Call[] | undefined {
  const value = typeof given === 'string' ? (parseJson(given) ?? null) : given;
  const calls = (Array.isArray(value) ? value : [value]).map(callIn);
  return calls.every((call) => call !== undefined) ? calls : undefined;
}

/** Also a tool's name alone, or `none`. */
export function expectedCalls(expected: Json): Call[] | undefined {
  const text = asText(expected).trim();
  if (/^none$/i.test(text)) return [];
  return /^[\w-]+$/.test(text) ? [{ name: text }] : callsIn(expected);
}

/** A model may write null for an argument that it leaves out, and Parquet always does. */
function argumentsOf(call: Call): string {
  return canonicalJson(
    JSON.parse(JSON.stringify(call.arguments ?? {}, (_, value: Json) => value ?? undefined)),
  );
}

function describe(calls: readonly Call[]): string {
  const each = calls.map(
    (call) => call.name + (call.arguments === undefined ? '' : `(${argumentsOf(call)})`),
  );
  return clipped(each.join(', '), 500) || 'no tool';
}

/** `isText` says that the model could have called a tool and wrote text, which is no call even if it looks like one. */
export function scoreCalls(output: string, expected: Json, isText = false): Score {
  const made = (isText ? undefined : callsIn(output)) ?? [];
  const due = expectedCalls(expected) ?? [];
  const left = [...made];
  // Those with arguments choose first, since a name alone fits any.
  const unmet = due
    .toSorted((a, b) => Number(a.arguments === undefined) - Number(b.arguments === undefined))
    .filter((call) => {
      const at = left.findIndex(
        (other) =>
          other.name === call.name &&
          (call.arguments === undefined || argumentsOf(other) === argumentsOf(call)),
      );
      return at === -1 || left.splice(at, 1).length === 0;
    });
  const namesOf = (calls: Call[]): string => String(calls.map(({ name }) => name).sort());
  const measures = { toolName: Number(namesOf(made) === namesOf(due)) };
  return unmet.length + left.length === 0
    ? { score: 1, measures }
    : { score: 0, feedback: `It called ${describe(made)}. Expected ${describe(due)}.`, measures };
}
