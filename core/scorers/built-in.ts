import { attempt } from 'es-toolkit/util';
import { messageOf } from '../errors';
import { asText, canonicalJson, parseJson, type Json } from '../json';
import { clipped } from '../text';
import { recordIn, scoreFields } from './fields';
import { finalJson, isSameJson } from './json';
import { answerNumber, areClose, endsInExpression, expectedNumber } from './numbers';
import type { Score } from './score';
import { expectedCalls, scoreCalls } from './tool-calls';
import { mentions, saysExactly } from './words';

export const BUILT_IN_SCORERS = [
  'exact',
  'contains',
  'number',
  'regex',
  'json',
  'fields',
  'tool-call',
  'macro-f1',
] as const;
export type BuiltInScorerName = (typeof BUILT_IN_SCORERS)[number];

export interface BuiltInScorer {
  /** Why this expected value can't be scored against. Checked for every row before anything is paid for. */
  problemWith(expected: Json): string | undefined;
  score(
    output: string,
    expected: Json,
    options: { tolerance?: number; labels?: readonly string[]; isText?: boolean },
  ): Score;
}

/** It goes up whenever a scorer would judge some reply otherwise, so that no score from before is taken from the cache. */
export const SCORING_VERSION = 2;

/** A list of texts has several right answers. The list itself is right too. */
function answersIn(expected: Json): string[] {
  const list = jsonOf(expected);
  const others = Array.isArray(list) && list.every((each) => typeof each === 'string') ? list : [];
  return [asText(expected), ...others.filter((each) => each.trim() !== '')];
}

function verdict(passed: boolean, feedback: string): Score {
  return passed ? { score: 1 } : { score: 0, feedback };
}

function shown(expected: Json): string {
  return clipped(asText(expected), 500);
}

function jsonOf(expected: Json): Json | undefined {
  return typeof expected === 'string' ? parseJson(expected) : expected;
}

/** `/pattern/flags`, or a bare pattern. */
function patternOf(expected: Json): RegExp {
  const [, source = asText(expected), flags] = /^\/(.+)\/([imsu]*)$/s.exec(asText(expected)) ?? [];
  return new RegExp(source, flags);
}

export const builtInScorers: Record<BuiltInScorerName, BuiltInScorer> = {
  exact: {
    problemWith: () => undefined,
    score: (output, expected) =>
      verdict(
        answersIn(expected).some((answer) => saysExactly(output, answer)),
        `Expected exactly: ${shown(expected)}`,
      ),
  },

  fields: {
    problemWith: (expected) => (recordIn(expected) ? undefined : 'is not a JSON object'),
    score: scoreFields,
  },

  'tool-call': {
    problemWith: (expected) =>
      expectedCalls(expected)
        ? undefined
        : 'is not a tool\'s name, "none", {"name", "arguments"} or a list of those',
    score: (output, expected, { isText }) => scoreCalls(output, expected, isText),
  },

  // One task is right or wrong. The labels are weighed wherever scores are added up.
  'macro-f1': {
    problemWith: (expected) => (typeof expected === 'object' ? 'is not one label' : undefined),
    score: (output, expected) =>
      verdict(saysExactly(output, asText(expected)), `Expected exactly: ${shown(expected)}`),
  },

  contains: {
    problemWith: () => undefined,
    score: (output, expected, { labels }) =>
      verdict(
        answersIn(expected).some((answer) => mentions(output, answer, labels)),
        `Expected it to contain: ${shown(expected)}`,
      ),
  },

  number: {
    problemWith(expected) {
      const text = asText(expected);
      if (/^[-−]?(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3})+,\d+)$/.test(text)) {
        return 'has a decimal comma; write it with a point';
      }
      return /\d/.test(text.normalize('NFKC')) ? undefined : 'has no number in it';
    },
    score(output, expected, { tolerance = 1e-9 }) {
      const [found, wanted] = [answerNumber(output), expectedNumber(asText(expected))];
      if (wanted === undefined)
        return verdict(endsInExpression(output, asText(expected)), `Expected: ${shown(expected)}`);
      if (found === undefined)
        return verdict(false, `The answer is not one number. Expected ${wanted.value}.`);
      const [said, due] = [found, wanted].map(({ digits, value, unit = '' }) =>
        `${digits ?? value} ${unit}`.trim(),
      );
      return verdict(areClose(found, wanted, tolerance), `The answer's number is ${said}. Expected ${due}.`);
    },
  },

  regex: {
    problemWith(expected) {
      const [error] = attempt(() => patternOf(expected));
      return error ? `is no regular expression (${messageOf(error)})` : undefined;
    },
    score: (output, expected) =>
      verdict(patternOf(expected).test(output.trim()), `Expected it to match: ${shown(expected)}`),
  },

  json: {
    problemWith: (expected) => (jsonOf(expected) === undefined ? 'is not JSON' : undefined),
    score(output, expected) {
      const found = finalJson(output, jsonOf(expected));
      if (found === undefined) return verdict(false, `The answer is not JSON. Expected: ${shown(expected)}`);
      return verdict(
        // A value that was read as JSON has already lost the digits that a double can't hold.
        typeof expected === 'string'
          ? isSameJson(found, expected)
          : canonicalJson(parseJson(found)) === canonicalJson(expected),
        `Expected: ${shown(expected)}`,
      );
    },
  },
};
