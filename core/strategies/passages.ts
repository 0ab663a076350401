// Edits to a few whole sentences of a text. Each names its passage by quoting it, so it applies to any version of the
// text that still has the passage, and leaves every other byte alone.
import { templateColumns } from '../artifacts/template';
import type { Change, Place } from './strategy';
import { endBeforeTranscripts, isTranscript } from './transcripts';

export interface Span {
  start: number;
  end: number;
}

/** Parts the key of a whole text or file from the passage within it. No path or text holds it. */
const WITHIN = '\0';
export const LIST_MARK = /^(?:[-*•]|\d{1,3}[.)])[ \t]+/;
const OPENS_BLOCK = /^(?:[-*•]\s|\d{1,3}[.)]\s|#|```|\|)/;
const ABBREVIATION = String.raw`\b(?:[A-Za-z]\.[A-Za-z]|vs|cf|Mrs?|Ms|Dr)\.`;
const NUMBERING = String.raw`(?:^|[\r\n])[ \t#*>-]{0,24}(?:[\d.]{1,8}|[A-Za-z])\.`;
const STOP = String.raw`(?<=[.!?])(?!\S)(?<!${ABBREVIATION}|${NUMBERING})|(?<=[。！？])(?![」』）”])`;
const END = String.raw`${STOP}|(?<=\S)(?=[^\S\r\n]*(?:[\r\n]|$))`;
const SENTENCE = new RegExp(String.raw`\S[^\r\n]*?(?:${END})`, 'g');
const AT_START = new RegExp(String.raw`(?<=(?:^|[\r\n]|${STOP})[^\S\r\n]*)`, 'y');
const AT_END = new RegExp(END, 'y');

/** A line's end also ends a sentence. */
export function sentencesIn(text: string): Span[] {
  // `matchAll` would start where `placesOf` left off.
  SENTENCE.lastIndex = 0;
  return Array.from(text.matchAll(SENTENCE), ({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
  }));
}

export function sentenceTexts(text: string): string[] {
  return text.match(SENTENCE) ?? [];
}

function matchesFrom(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

/** Where the passage stands as whole sentences. Two places are enough to tell that it is ambiguous. */
export function placesOf(text: string, passage: string): Span[] {
  const spans: Span[] = [];
  let start = passage === '' ? -1 : text.indexOf(passage);
  while (start !== -1 && spans.length < 2) {
    const end = start + passage.length;
    if (matchesFrom(AT_START, text, start) && matchesFrom(AT_END, text, end)) spans.push({ start, end });
    start = matchesFrom(SENTENCE, text, start) ? text.indexOf(passage, SENTENCE.lastIndex) : -1;
  }
  return spans;
}

export function insertion(scope: string, passage: string, place: Place): Change {
  return { key: `${scope}${WITHIN}+${passage}`, after: passage, place };
}

/** `place` is where the passage goes if the deletion is undone. */
export function deletion(scope: string, passage: string, place: Place): Change {
  return { ...insertion(scope, passage, place), after: null };
}

export function replacement(scope: string, passage: string, after: string): Change {
  return { key: `${scope}${WITHIN}=${passage}`, after };
}

/** The whole text or file that a key is about, and its passage if it has one. */
export function partsOfKey(key: string): { scope: string; passage?: string; replaces?: boolean } {
  const cut = key.indexOf(WITHIN);
  if (cut === -1) return { scope: key };
  return { scope: key.slice(0, cut), passage: key.slice(cut + 2), replaces: key[cut + 1] === '=' };
}

export function readPassage(text: string, key: string): string | null {
  const { passage } = partsOfKey(key);
  return passage === undefined ? text : placesOf(text, passage).length > 0 ? passage : null;
}

/** A key with no passage replaces the whole text. */
export function applyToText(text: string, { key, after, place }: Change): string {
  const { passage } = partsOfKey(key);
  if (passage === undefined) return after ?? text;
  const [span] = placesOf(text, passage);
  if (span === undefined) return place && after !== null ? inserted(text, after, place) : text;
  return after === null
    ? without(text, span, place)
    : text.slice(0, span.start) + after + text.slice(span.end);
}

export function lineEndingOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function breaksIn(gap: string): number {
  return gap.split('\n').length - 1;
}

/** Where the instructions end. A template ends with its question, so that is before the placeholders' paragraph. */
export function endOfInstructions(text: string): number {
  if (templateColumns(text).length === 0) return text.trimEnd().length;
  const lead = text.slice(0, text.lastIndexOf('{{'));
  return lead.slice(0, [...lead.matchAll(/\n[^\S\n]*\n/g)].at(-1)?.index ?? 0).trimEnd().length;
}

/** The end of the sentence that a passage is to follow. Undefined if both of its neighbours are gone. */
function offsetOf(text: string, passage: string, { after, next = '' }: Place): number | undefined {
  if (after === undefined) return isTranscript(passage) ? text.trimEnd().length : endBeforeTranscripts(text);
  if (after === '') return 0;
  const [anchor] = placesOf(text, after);
  if (anchor) return anchor.end;
  const [follower] = placesOf(text, next);
  return follower && text.slice(0, follower.start).trimEnd().length;
}

function inserted(text: string, passage: string, place: Place): string {
  if (text.trim() === '') return passage + text;
  const found = offsetOf(text, passage, place);
  const at = found ?? endOfInstructions(text);
  const rest = text.slice(at).trimStart();
  const leads = at === 0 || (place.leads === true && found !== undefined && rest !== '');
  const cut = leads ? text.length - rest.length : at;
  const isInline = found !== undefined && (leads ? !OPENS_BLOCK.test(rest) : place.leads !== true);
  const lineGap = place.gap.includes('\n') ? place.gap : lineEndingOf(text);
  const gap = isInline ? place.gap : lineGap;
  const result = text.slice(0, cut) + (leads ? passage + gap : gap + passage) + text.slice(cut);
  if (placesOf(result, passage).length > 0) return result;
  // It ran into a sentence that has no stop, and could not be found again, so it gets a line of its own.
  if (at === 0) return text.slice(0, cut) + passage + lineGap + rest;
  const lineEnd = at + text.slice(at).search(/[\r\n]|$/);
  return text.slice(0, lineEnd) + lineGap + passage + text.slice(lineEnd);
}

/** The gap that came with the passage goes with it. Failing that the wider stays, so that paragraphs don't run together. */
function without(text: string, { start, end }: Span, place?: Place): string {
  const [before, after] = [text.slice(0, start).trimEnd(), text.slice(end).trimStart()];
  const [left, right] = [text.slice(before.length, start), text.slice(end, text.length - after.length)];
  if (after === '') return before + (before === '' ? left : '') + right;
  if (before !== '' && place?.leads !== true && left === place?.gap) return before + right + after;
  if (before !== '' && breaksIn(left) <= breaksIn(right) && !(place?.leads && right === place.gap))
    return before + right + after;
  if (breaksIn(right) > 0) return before + left + after;
  // The rest of a list item keeps its bullet.
  const passage = text.slice(start, end);
  return before + left + (LIST_MARK.exec(passage.slice(passage.lastIndexOf('\n') + 1))?.[0] ?? '') + after;
}
