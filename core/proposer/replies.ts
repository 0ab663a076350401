// Reading what a proposing model wrote.
import { addition, likeness, shareKept, withoutElisions } from '../artifacts/hunks';
import { withoutFence, withoutReasoning } from '../artifacts/reply-text';
import type { Refusal } from '../artifacts/rules';
import { applyToText, lineEndingOf, sentenceTexts } from '../strategies/passages';
import { WHOLE_TEXT } from '../strategies/single-slot';
import { clipped } from '../text';
import { BREAKING_MARK } from './prompts';

export interface Answer {
  /** Null if it proposes nothing. */
  text: string | null;
  breaking: boolean;
  /** The artifact that it holds to be at fault. */
  fault?: string;
}

const FAULT = /<fault>\s*"?(.*?)"?\s*<\/fault>/gs;
const REPLACEMENT = /^([\s\S]*?)<\/old>\s*<new>([\s\S]*?)<\/new>/;
/** A weak model often goes on with the brief, where it should have answered it. */
const ECHO = /<\/?(?:failure|success|current|already-tried|same-kind|addition)>|<\/input>\s*<expected>/;

export function answerIn(reply: string): Answer | Refusal {
  const said = withoutReasoning(reply);
  const plain = (said ?? '').replace(BREAKING_MARK, '').replace(FAULT, '');
  const [start, end] = [plain.lastIndexOf('<proposal>'), plain.lastIndexOf('</proposal>')];
  if (said === null || start > end)
    return { refused: 'truncated', reason: 'the reply ends before its proposal does' };
  const text = (start === -1 ? plain : plain.slice(start + '<proposal>'.length, end)).trim();
  if (ECHO.test(text)) return { refused: 'malformed', reason: 'it repeats the brief' };
  const fault = [...said.matchAll(FAULT)].at(-1)?.[1];
  return {
    text: /^none\.?$/i.test(text) ? null : text,
    breaking: said.includes(BREAKING_MARK),
    ...(fault && { fault }),
  };
}

/**
 * The text as a model's patch leaves it. An answer that has something of the text in it is a rewrite after all. One that
 * has nothing of it is an addition, so that a stray remark never takes the text's place.
 */
export function patched(text: string, answer: string): { text: string; isPatch: boolean } | Refusal {
  const patch = withoutFence(answer);
  if (patch === null) return { refused: 'truncated', reason: 'the reply ends inside its code fence' };
  const [, ...quotations] = patch.split('<old>');
  const replacements = quotations.map((quotation) =>
    quotation.includes('</new>') ? REPLACEMENT.exec(quotation) : null,
  );
  if (replacements.includes(null) || (quotations.length === 0 && /<\/?(?:old|new)>/.test(patch)))
    return { refused: 'malformed', reason: 'an <old> needs a <new> after it' };
  const elides = withoutElisions(text, patch) !== patch;
  if (replacements.length === 0)
    return elides || isRetyped(text, patch)
      ? { text: patch, isPatch: false }
      : { text: withAddition(text, patch), isPatch: true };
  let result = text;
  let isPatch = true;
  for (const [, ...sides] of replacements.filter((match) => match !== null)) {
    const [old = '', now = ''] = sides.map((side) => side.trim().replace(/\r?\n/g, lineEndingOf(text)));
    const parts = result.split(old);
    if (old !== '' && parts.length !== 2)
      return {
        refused: 'malformed',
        reason: `the text has this ${parts.length - 1} times, and not once: ${clipped(old, 200)}`,
      };
    isPatch &&= withoutElisions(text, now) === now;
    result = old === '' ? withAddition(result, now) : parts.join(now);
  }
  return { text: result, isPatch };
}

/** A new rule may well be phrased like the one that a short text has, so mere likeness is not enough. */
function isRetyped(text: string, answer: string): boolean {
  // A fence or a brace is no sign of copying.
  const known = new Set(sentenceTexts(text).filter((sentence) => /^(?!```).*\p{L}/u.test(sentence)));
  return (
    sentenceTexts(answer).some((sentence) => known.has(sentence)) ||
    (likeness(text, answer) >= 1 / 2 && shareKept(text, answer) > 3 / 4)
  );
}

export function withAddition(text: string, added: string): string {
  return applyToText(text, addition(WHOLE_TEXT, text, added));
}
