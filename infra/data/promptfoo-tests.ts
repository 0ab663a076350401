// promptfoo's tests as rows: each variable is a column, and the assertions together are the expected value.
import { z } from 'zod';
import { fillTemplate, templateColumns } from '../../core/artifacts/template';
import { mapValues, own } from '../../core/collections';
import { checked } from '../../core/config/explain';
import { InputError } from '../../core/errors';
import { asText, isRecord, type Json } from '../../core/json';
import { columnKey, type Row, type Table } from './table';

export const EXPECTED = '__expected';

/** All that promptfoo knows, so that one which Ratchet doesn't is never taken for the expected text. */
const TYPES =
  'equals|i?contains(?:-\\w+)?|is-[a-z-]+|regex|starts-with|levenshtein|llm-rubric|grade|javascript|fn|eval|python|ruby|' +
  'webhook|similar(?::(?:cosine|dot|euclidean))?|classifier|cost|latency|perplexity(?:-score)?|rouge-\\w|bleu|gleu|meteor|' +
  'factuality|g-eval|pi|moderation|guardrails|answer-relevance|(?:context|conversation|model-graded|trace|trajectory)[-:][a-z-]+|' +
  'finish-reason|select-best|max-score|search-rubric|tool-call-f1|word-count|assert-set|file(?=://)';
const TYPED = new RegExp(`^((?:not-)?(?:${TYPES}))(?:\\(([\\d.]+)\\))?(?::(.*))?$`, 's');
const NOTES = ['__description', '__metadata', '__metric', '__threshold'];

export const testSchema = z.looseObject({
  description: z.json().optional(),
  metadata: z.json().optional(),
  vars: z.record(z.string(), z.json()).default({}),
  assert: z.array(z.record(z.string(), z.json())).default([]),
  threshold: z.number().optional(),
  options: z.record(z.string(), z.json()).default({}),
});

export type Test = z.output<typeof testSchema>;

function assertionIn(cell: string, metric: string): Test['assert'][number] {
  const [, type, threshold, value] = TYPED.exec(cell) ?? [];
  return {
    type: type === 'grade' ? 'llm-rubric' : (type ?? 'equals'),
    value: type === undefined ? cell : (value ?? '').trim(),
    ...(threshold && { threshold: Number(threshold) }),
    ...(metric && { metric }),
  };
}

/** A table's rows as tests, whether they are promptfoo's CSV or its JSON. */
export function testsIn({ source, columns, rows }: Table): { place: string; test: Test }[] {
  const asserted = columns.filter((key) => key.startsWith(EXPECTED)).sort();
  const isOwn = (key: string): boolean => !key.startsWith('__');
  const unknown = columns.find(
    (key) => !isOwn(key) && !asserted.includes(key) && !NOTES.some((note) => key.startsWith(note)),
  );
  if (unknown !== undefined) throw new InputError(`${source}: the column "${unknown}" is not supported`);
  return rows.map(({ place, cells }) => {
    const textOf = (key: string): string => asText(own(cells, key));
    const test = isRecord(cells.vars)
      ? cells
      : {
          vars: Object.fromEntries(Object.entries(cells).filter(([key]) => isOwn(key))),
          assert: asserted.filter(textOf).map((key) => assertionIn(textOf(key), textOf('__metric'))),
          threshold: textOf('__threshold') ? Number(textOf('__threshold')) : undefined,
        };
    return { place, test: checked(testSchema, test, `${source}, ${place}: `) };
  });
}

/** Fills `{{variable}}` wherever it stands in a value. */
export function filled(value: Json, vars: Record<string, Json>): Json {
  if (Array.isArray(value)) return value.map((each) => filled(each, vars));
  if (isRecord(value)) return mapValues(value, (each) => filled(each, vars));
  if (typeof value !== 'string') return value;
  requirePlainTemplate(value);
  const valueOf = (name: string): string => {
    const found = own(vars, columnKey(name));
    if (found === undefined) throw new InputError(`{{${name}}} is not one of its variables`);
    return asText(found);
  };
  return templateColumns(value).length > 0 ? fillTemplate(value, valueOf) : value;
}

export function requirePlainTemplate(text: string): void {
  const [found] = /\{%.*?%\}|\{#.*?#\}|\{\{\s*\w+\s*[|.([][^}]*\}\}/s.exec(text) ?? [];
  if (found !== undefined)
    throw new InputError(`${found} is not supported: a template may only have {{variable}}`);
}

/** `more` gives further cells, from a test's variables. */
export function tableOfTests(
  source: string,
  tests: readonly { place: string; test: Test }[],
  more: (vars: Record<string, Json>) => Row['cells'] = () => ({}),
): Table {
  const inputs = new Set<string>();
  const rows = tests.map(({ place, test }): Row => {
    try {
      const stray = [
        ...Object.keys(test).filter((key) => !(key in testSchema.shape)),
        ...Object.keys(test.options).map((key) => `options.${key}`),
      ];
      if (stray[0] !== undefined) throw new InputError(`"${stray[0]}" is not supported`);
      const vars = Object.fromEntries(
        Object.entries(test.vars).map(([key, value]) => [columnKey(key), value]),
      );
      for (const key of Object.keys(vars)) inputs.add(key);
      const expected = {
        assert: filled(test.assert, vars),
        ...(test.threshold && { threshold: test.threshold }),
      };
      return { place, cells: { ...vars, ...more(vars), [EXPECTED]: expected } };
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${source}, ${place}: ${error.message}`) : error;
    }
  });
  const columns = [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))];
  const input = columns.includes('messages') ? ['messages'] : [...inputs].filter((key) => key !== 'id');
  return { source, columns, rows, warnings: [], defaults: { input, expected: EXPECTED } };
}

/** A table that has assertions, with them read. A lone `__expected` column of plain texts is one like any other. */
export function withAssertions(table: Table): Table {
  const asserted = table.columns.filter((key) => key.startsWith(EXPECTED));
  const hasTests =
    ['vars', 'assert'].every((key) => table.columns.includes(key)) ||
    asserted.some((key) => key !== EXPECTED) ||
    (asserted.length > 0 && table.rows.some(({ cells }) => TYPED.test(asText(own(cells, EXPECTED)))));
  return hasTests ? { ...tableOfTests(table.source, testsIn(table)), warnings: table.warnings } : table;
}
