// Scores an extracted record field by field.
import { own } from '../collections';
import { asText, canonicalJson, isRecord, parseJson, type Json } from '../json';
import { clipped, folded } from '../text';
import { finalJson } from './json';
import type { Score } from './score';

export const FIELD_PREFIX = 'field.';

/** The leaves by dotted path. A list is one leaf. */
export function fieldsOf(record: Record<string, Json>): Record<string, Json> {
  return Object.fromEntries(
    Object.entries(record).flatMap(([key, value]): (readonly [string, Json])[] =>
      isRecord(value)
        ? Object.entries(fieldsOf(value)).map(([inner, leaf]) => [`${key}.${inner}`, leaf] as const)
        : [[key, value] as const],
    ),
  );
}

export function recordIn(value: Json | undefined): Record<string, Json> | undefined {
  const read = typeof value === 'string' ? parseJson(value) : value;
  return isRecord(read) ? read : undefined;
}

/** Null, empty and absent are the same. A number may come as text, but an expected text such as "007" is no number. */
function agrees(found: Json | undefined, due: Json | undefined): boolean {
  if (Array.isArray(due)) return folded(canonicalJson(found ?? [])) === folded(canonicalJson(due));
  if (typeof due === 'number') return /^-?\d*\.?\d+$/.test(asText(found).trim()) && Number(found) === due;
  return folded(asText(found)) === folded(asText(due));
}

/** The share of fields that are right. One that the reply makes up counts as a wrong one. */
export function scoreFields(output: string, expected: Json): Score {
  const due = fieldsOf(recordIn(expected) ?? {});
  const record = recordIn(finalJson(output, {}));
  const found = fieldsOf(record ?? {});
  const invented = Object.keys(found).filter((name) => !(name in due) && asText(found[name]) !== '');
  const names = [...Object.keys(due), ...invented];
  const wrong = names.filter((name) => !record || !agrees(own(found, name), own(due, name)));
  const shown = (fields: Record<string, Json>, name: string): string =>
    clipped(JSON.stringify(own(fields, name) ?? null), 200);
  return {
    score: names.length === 0 ? Number(record !== undefined) : 1 - wrong.length / names.length,
    feedback: record
      ? wrong.map((name) => `${name} is ${shown(found, name)}, and should be ${shown(due, name)}.`).join('\n')
      : 'The answer is not a JSON object.',
    measures: Object.fromEntries(
      Object.keys(due).map((name) => [FIELD_PREFIX + name, Number(!wrong.includes(name))]),
    ),
  };
}
