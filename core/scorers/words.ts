// Compares a reply with expected words.
import { escapeRegExp } from 'es-toolkit/string';
import { withoutFence } from '../artifacts/reply-text';
import { folded } from '../text';
import { markedAnswer } from './final-answer';

/** Only a matching pair is a wrapper, so that `A*` keeps its star. Brackets around several items are a tuple's own. */
const WRAPPED =
  /^(?:(\*\*|__|\$\$|[*_`$"'])(?<same>.+)\1|「(?<corner>.+)」|\\text\{(?<text>.+)\}|\((?<round>[^\s,()]+)\)|\[(?<square>[^\s,[\]]+)\]|(?<option>\p{L})\))$/u;
/** After a digit, "!" is a factorial. */
const CLOSING = /(?:[.?。]|(?<!\d)!) ?$/;
const MOST_WRAPPERS = 8;

/** These scripts put no spaces between words, so any position may begin or end one. */
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}`;
const IN_WORD = String.raw`(?![${UNSPACED}])[\p{L}\p{N}_]`;
const NEGATION = String.raw`\b(?:not|never|neither|nor|\p{L}{2,6}n't) (?:an? |the )?["'*]{0,2}|\bnon-|不是`;

/** The same text, however its quotes and full-width characters were typed. */
function plain(text: string): string {
  return text
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));
}

/** Ignores case, spacing, wrappers and closing punctuation, unless they are all there is. */
export function bare(text: string): string {
  let rest = folded(plain(withoutFence(text) ?? text));
  for (let count = 0; count < MOST_WRAPPERS; count++) {
    const { same, corner, text: boxed, round, square, option } = WRAPPED.exec(rest)?.groups ?? {};
    rest = (same ?? corner ?? boxed ?? round ?? square ?? option ?? rest.replace(CLOSING, '')).trim() || rest;
  }
  return rest;
}

export function saysExactly(reply: string, expected: string): boolean {
  return [reply, markedAnswer(reply) ?? reply].some((answer) => bare(answer) === bare(expected));
}

/** Whether the reply's answer has the words. If they are one of a set of labels, it must have no other label. */
export function mentions(reply: string, expected: string, labels: readonly string[] = []): boolean {
  const wanted = bare(expected);
  const names = labels.map(bare).includes(wanted) ? labels.map(bare) : [wanted];
  let rest = plain(markedAnswer(reply) ?? reply)
    .normalize('NFC')
    .replace(/\s+/g, ' ');
  // The longest go first and use their words up, so that "not spam" doesn't also name "spam".
  const named = names
    .sort((a, b) => b.length - a.length)
    .filter((name) => {
      const before = rest;
      rest = rest.replace(patternFor(name, before), '\0');
      return rest !== before;
    });
  return named.length === 1 && named[0] === wanted;
}

function patternFor(words: string, text: string): RegExp {
  const isUnspaced = (character = ''): boolean => new RegExp(`[${UNSPACED}]`, 'u').test(character);
  // "5" is no whole word of "-5", "3.5", "5,000", "5/8" or "5:30". A Korean word takes its particle with no space.
  const start = isUnspaced(words[0])
    ? ''
    : String.raw`(?<!${IN_WORD}|\d[.,:/](?=\d)|(?<!${IN_WORD})[-−.](?=\d))`;
  const end = isUnspaced(words.at(-1)) ? '' : String.raw`(?!(?!\p{Script=Hangul})${IN_WORD}|(?<=\d)[.,:/]\d)`;
  // Among other words, a small "a" and a capital one that opens a sentence are articles, not the first option.
  const isOption = /^[ai]$/.test(words) && text.trim().includes(' ');
  const body = isOption
    ? String.raw`${words.toUpperCase()}(?! (?!is\b|or\b|and\b|because\b)\p{Ll}|')`
    : escapeRegExp(words);
  return new RegExp(`(?<!${NEGATION})${start}${body}${end}`, isOption ? 'gu' : 'giu');
}
