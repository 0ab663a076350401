import { messageOf } from '../errors';
import { asText, canonicalJson, findJson, parseJson, type Json } from '../json';
import { clipped, escapeRegExp, folded } from '../text';
import { lastNumber } from './numbers';

export interface Score {
  score: number;
  feedback?: string;
  /** A pipeline's score at each stage, by artifact. */
  stages?: Record<string, number>;
}

export type BuiltInScorerName = 'exact' | 'contains' | 'number' | 'regex' | 'json';

export interface BuiltInScorer {
  /** Why this expected value can't be scored against. Checked for every row before anything is paid for. */
  problemWith(expected: Json): string | undefined;
  score(output: string, expected: Json, options: { tolerance?: number }): Score;
}

const WRAPPING = /^["'`“”‘’*\s]+|["'`“”‘’*.!?\s]+$/g;

/** Ignores case, spacing, wrapping quotes and closing punctuation, unless they are all there is. */
function bare(text: string): string {
  const even = folded(text);
  return even.replace(WRAPPING, '') || even;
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

/** These scripts put no spaces between words, so any position may begin one. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;

function containsWords(output: string, words: string): boolean {
  if (UNSPACED.test(words)) return output.includes(words);
  // "5" is no whole word of "3.5" or "5,000".
  const start = String.raw`(?<![\p{L}\p{N}_]|\d[.,](?=\d))`;
  const end = String.raw`(?![\p{L}\p{N}_]|(?<=\d)[.,]\d)`;
  return new RegExp(start + escapeRegExp(words) + end, 'u').test(output);
}

export const builtInScorers: Record<BuiltInScorerName, BuiltInScorer> = {
  exact: {
    problemWith: () => undefined,
    score: (output, expected) =>
      verdict(bare(output) === bare(asText(expected)), `Expected exactly: ${shown(expected)}`),
  },

  contains: {
    problemWith: () => undefined,
    score: (output, expected) =>
      verdict(
        containsWords(folded(output), bare(asText(expected))),
        `Expected it to contain: ${shown(expected)}`,
      ),
  },

  number: {
    problemWith(expected) {
      const text = asText(expected);
      if (/^[-−]?(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3})+,\d+)$/.test(text)) {
        return 'has a decimal comma; write it with a point';
      }
      return lastNumber(text) === undefined ? 'has no number in it' : undefined;
    },
    score(output, expected, { tolerance = 1e-9 }) {
      const found = lastNumber(output);
      const wanted = lastNumber(asText(expected)) ?? NaN;
      if (found === undefined) return verdict(false, `The answer has no number in it. Expected ${wanted}.`);
      const close = Math.abs(found - wanted) <= tolerance * Math.max(1, Math.abs(wanted));
      // Two different whole numbers are never a rounding error.
      const distinct =
        tolerance < 1e-6 && found !== wanted && Number.isInteger(found) && Number.isInteger(wanted);
      return verdict(close && !distinct, `The last number in the answer is ${found}. Expected ${wanted}.`);
    },
  },

  regex: {
    problemWith(expected) {
      try {
        patternOf(expected);
        return undefined;
      } catch (error) {
        return `is no regular expression (${messageOf(error)})`;
      }
    },
    score: (output, expected) =>
      verdict(patternOf(expected).test(output.trim()), `Expected it to match: ${shown(expected)}`),
  },

  json: {
    problemWith: (expected) => (jsonOf(expected) === undefined ? 'is not JSON' : undefined),
    score(output, expected) {
      const found = findJson(output);
      if (found === undefined) return verdict(false, `The answer is not JSON. Expected: ${shown(expected)}`);
      return verdict(
        canonicalJson(found) === canonicalJson(jsonOf(expected)),
        `Expected: ${shown(expected)}`,
      );
    },
  },
};
