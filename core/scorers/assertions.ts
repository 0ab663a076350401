// promptfoo's common assertions, with promptfoo's meaning: unlike Ratchet's own scorers, they forgive no case or wrapper.
import { sum } from 'es-toolkit/math';
import { attempt } from 'es-toolkit/util';
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { groupBy, own } from '../collections';
import { checked } from '../config/explain';
import { InputError, messageOf } from '../errors';
import { asText, canonicalJson, findJson, isRecord, parseJson, type Json } from '../json';
import { clipped } from '../text';
import type { Score } from './score';

const assertionSchema = z.looseObject({
  type: z.string(),
  value: z.json().optional(),
  threshold: z.number().optional(),
  weight: z.number().min(0).optional(),
  metric: z.string().optional(),
});
const testSchema = z.object({ assert: z.array(assertionSchema), threshold: z.number().optional() });

export type Assertion = z.output<typeof assertionSchema>;
/** A task's expected value, where it has assertions. */
export type AssertedTest = z.output<typeof testSchema>;

export const RUBRIC = 'llm-rubric';
const DEFAULT_EDITS = 5;
/** A judge's grade from 0 to 1 stands in for the pass or fail that promptfoo asks of its own. */
const DEFAULT_GRADE = 0.5;

const listOf = (value: Json | undefined): string[] =>
  Array.isArray(value)
    ? value.map(asText)
    : asText(value)
        .split(',')
        .map((each) => each.trim());
const has = (output: string, text: string): boolean => output.toLowerCase().includes(text.toLowerCase());
const schemaOf = (value: Json): z.ZodType =>
  z.fromJSONSchema((typeof value === 'string' ? JSON.parse(value) : value) as z.core.JSONSchema.JSONSchema);
const fits = (found: Json | undefined, schema: Json | undefined): boolean =>
  found !== undefined && (!schema || schemaOf(schema).safeParse(found).success);

const CHECKS: Record<string, (output: string, assertion: Assertion) => boolean> = {
  equals: (output, { value }) =>
    typeof value === 'object'
      ? canonicalJson(parseJson(output)) === canonicalJson(value)
      : output === asText(value),
  contains: (output, { value }) => output.includes(asText(value)),
  icontains: (output, { value }) => has(output, asText(value)),
  'contains-all': (output, { value }) => listOf(value).every((text) => output.includes(text)),
  'contains-any': (output, { value }) => listOf(value).some((text) => output.includes(text)),
  'icontains-all': (output, { value }) => listOf(value).every((text) => has(output, text)),
  'icontains-any': (output, { value }) => listOf(value).some((text) => has(output, text)),
  'starts-with': (output, { value }) => output.startsWith(asText(value)),
  regex: (output, { value }) => new RegExp(asText(value)).test(output),
  'is-json': (output, { value }) => fits(parseJson(output), value),
  'contains-json': (output, { value }) => /[[{]/.test(output) && fits(findJson(output), value),
  levenshtein: (output, { value, threshold = DEFAULT_EDITS }) => distance(output, asText(value)) <= threshold,
};
const SUPPORTED = [...Object.keys(CHECKS), RUBRIC];

export function kindOf({ type }: Assertion): string {
  return type.replace(/^not-/, '');
}

export function hasAssertions(expected: Json | undefined): boolean {
  return isRecord(expected) && Array.isArray(expected.assert);
}

/** Refuses, by name, whatever would be scored otherwise than promptfoo scores it. */
export function testIn(expected: Json): AssertedTest {
  const test = hasAssertions(expected)
    ? checked(testSchema, expected)
    : { assert: [{ type: 'equals', value: expected }] };
  if (test.assert.length === 0) throw new InputError('it has no assertion');
  for (const assertion of test.assert) {
    const { type, value } = assertion;
    const stray = Object.keys(assertion).find((key) => !(key in assertionSchema.shape));
    if (!SUPPORTED.includes(kindOf(assertion)))
      throw new InputError(
        `the assertion "${type}" is not supported. These are, each also with "not-": ${SUPPORTED.join(', ')}.`,
      );
    if (stray !== undefined) throw new InputError(`"${stray}" in the assertion "${type}" is not supported`);
    if (/^(file:\/\/|package:)/.test(asText(value)))
      throw new InputError(`the assertion "${type}" takes its value from a file, which is not supported`);
    if (asText(value) === '' && !type.endsWith('json'))
      throw new InputError(`the assertion "${type}" has no value`);
    const [error] = attempt(() => own(CHECKS, kindOf(assertion))?.('{}', assertion));
    if (error) throw new InputError(`the assertion "${type}" has an unusable value (${messageOf(error)})`);
  }
  return test;
}

/** 1 if all pass, or as much of their weight as the test's threshold asks. `grades` are the judge's, by assertion. */
export function scoreAssertions(
  output: string,
  { assert, threshold }: AssertedTest,
  grades: ReadonlyMap<Assertion, Score>,
): Score {
  const results = assert.map((assertion) => {
    const grade = grades.get(assertion);
    const holds = grade
      ? grade.score >= (assertion.threshold ?? DEFAULT_GRADE)
      : own(CHECKS, kindOf(assertion))?.(output, assertion) === true;
    const passed = holds !== assertion.type.startsWith('not-');
    return { ...assertion, weight: assertion.weight ?? 1, passed, said: grade?.feedback ?? '' };
  });
  const shareOf = (some: typeof results): number => {
    const total = sum(some.map(({ weight }) => weight));
    return total === 0
      ? Number(some.every(({ passed }) => passed))
      : sum(some.map(({ weight, passed }) => (passed ? weight : 0))) / total;
  };
  const named = groupBy(
    results.filter(({ metric }) => metric),
    ({ metric = '' }) => metric,
  );
  return {
    score: Number(shareOf(results) >= (threshold ?? 1) - 1e-9),
    feedback: results
      .filter(({ passed }) => !passed)
      .map(({ type, value, said }) => `It fails ${type}: ${clipped(asText(value), 300)} ${said}`.trim())
      .join('\n'),
    measures: Object.fromEntries([...named].map(([metric, some]) => [metric, shareOf(some)])),
  };
}
