// Splits a rewrite into edits that stand alone, so that each is measured by itself and no sentence is lost by oversight.
import { diffArrays } from 'diff';
import { groupBy, range } from '../collections';
import {
  applyToText,
  breaksIn,
  deletion,
  endOfInstructions,
  insertion,
  lineEndingOf,
  LIST_MARK,
  placesOf,
  replacement,
  sentencesIn,
  type Span,
} from '../strategies/passages';
import type { Change, Place } from '../strategies/strategy';
import { folded } from '../text';
import { templateColumns } from './template';

interface Sentence extends Span {
  /** Its text without a list's bullet or number, so that renumbering is no change. */
  key: string;
  /** It is in both texts once, so it has at most moved. */
  isKept?: boolean;
}

/** Sentences of the old text, and those that stand in their place in the new one. */
interface Hunk {
  removed: Sentence[];
  added: Sentence[];
  /** The end of the old sentence that comes before them. */
  at: number;
  isRewording?: boolean;
}

type Pair = [number, number];

/** About 300 words. A longer text is never retyped: an edit may take only a few of its sentences. */
const LONG_CHARS = 2000;
/** A lone sentence that is shorter than this is a value or a stub, which any text may replace. */
const STUB_CHARS = 40;
const MOST_SENTENCES_TAKEN = 4;
/** These bound the work on a rewrite that has little to do with the text. */
const MOST_EDITS = 50;
const MOST_MOVES = 400;
const MOST_COMPARISONS = 40_000;
const ANCHOR_CHARS = 1000;

const DOTS = String.raw`(?:\.{3}|…)`;
const INSIDE = String.raw`[^[\]()<>\n]{0,80}`;
const LEFT_OUT = String.raw`\b(?:unchanged|omitted|as before|as above|(?:remains?|stays?) the same)\b`;
/** What a writer puts in place of text that it couldn't be bothered to copy. Within a sentence, it is the sentence's own. */
const ELISION = new RegExp(
  String.raw`(?=\S)(?:(?<=(?:^|[.!?:。-])[ \t]*)(?<!\S(?=[(<]))[[(<](?: ?${DOTS}|${INSIDE}${LEFT_OUT})${INSIDE}[\])>]\.?` +
    String.raw`|\[ ?${DOTS}${INSIDE}${LEFT_OUT}${INSIDE}\]` +
    String.raw`|^(?:${DOTS}|(?:${DOTS}|(?:the )?rest\b)${INSIDE}${LEFT_OUT}[ .…]{0,5})[ \t]*$)\s*`,
  'gim',
);

export function isLong(text: string): boolean {
  return text.length > LONG_CHARS;
}

export function withoutElisions(before: string, after: string): string {
  const own = new Set(before.match(ELISION)?.map((mark) => mark.trim()));
  return after.replace(ELISION, (mark) => (own.has(mark.trim()) ? mark : ''));
}

/** It leaves out half of a text, or says that it has left some out. */
export function isAbridged(before: string, after: string): boolean {
  if (withoutElisions(before, after) !== after) return true;
  if (after.length >= before.length / 2) return false;
  const isSentence = before.length > STUB_CHARS && /[.!?。！？]$/.test(before.trimEnd());
  return isLong(before) || isSentence || sentencesIn(before).length > 1;
}

/** Scripts without spaces count by the character. */
function wordsOf(text: string): Set<string> {
  return new Set(
    folded(text).match(
      /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]|[\p{L}\p{N}_-]+/gu,
    ),
  );
}

function sharedBy(a: Set<string>, b: Set<string>): number {
  return [...a].filter((word) => b.has(word)).length;
}

/** The share of their words that two texts have in common. */
export function likeness(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  return (2 * sharedBy(first, second)) / Math.max(1, first.size + second.size);
}

/** The share of a text's words that another has too. */
export function shareKept(before: string, after: string): number {
  const words = wordsOf(before);
  return sharedBy(words, wordsOf(after)) / Math.max(1, words.size);
}

/**
 * The edits in a rewrite, each a list of changes. Where a short text changes in several places, all but its deletions
 * are one more edit, in case they work only so. In a patch, each replacement is meant, however unlike the old text.
 */
export function splitRewrite(scope: string, before: string, rewrite: string, isPatch = false): Change[][] {
  const changes = changesIn(scope, before, rewrite, isPatch);
  const together = changes.filter(({ after }) => after !== null);
  const edits = changes.map((change) => [change]);
  return together.length > 1 && !isLong(before) ? [...edits, together] : edits;
}

/** A sentence that a rewrite lacks is replaced only by its own rewording. Otherwise its deletion is a change apart. */
export function changesIn(scope: string, before: string, rewrite: string, isPatch = false): Change[] {
  const abridged = !isPatch && isAbridged(before, rewrite);
  const typed = !before.includes('\n') ? rewrite : rewrite.replace(/\r?\n/g, lineEndingOf(before));
  const after = abridged ? withoutElisions(before, typed) : typed;
  const [old, now] = [sentencesOf(before), sentencesOf(after)];
  const hunks = hunksOf(before, old, after, now).flatMap((hunk) =>
    pairOff(hunk, !isPatch && (abridged || isLong(before))),
  );

  const changes: Change[] = [];
  for (const hunk of hunks) {
    if (changes.length > MOST_EDITS) break;
    const [removed, added] = [textAt(before, hunk.removed), textAt(after, hunk.added)];
    const mayTake =
      (!isLong(before) || hunk.removed.length <= MOST_SENTENCES_TAKEN) &&
      placesOf(before, removed).length === 1;
    const isMeant = isPatch
      ? hunk.removed.length === 1 || added.length >= removed.length / 2
      : old.length === 1 && !abridged;
    const swap = replacement(scope, removed, added);
    // A replacement is undone by quoting the new passage, which must therefore stand once.
    if (mayTake && (isMeant || hunk.isRewording) && placesOf(applyToText(before, swap), added).length === 1) {
      changes.push(swap);
      continue;
    }
    if (added !== '') {
      const span = spanOf(hunk.added);
      const gap = gapOf(after, span);
      const isLast = span.end === now.at(-1)?.end;
      const hasNoPlace = abridged && (hunk.at === 0 || (isLast && templateColumns(before).length > 0));
      const place =
        isLast && hunk.at > 0 && gap.gap.includes('\n')
          ? gap
          : { ...neighboursOf(before, hunk.at, hunk.at), ...gap };
      changes.push(hasNoPlace ? addition(scope, before, added) : insertion(scope, added, place));
    }
    if (mayTake && !abridged) changes.push(deletion(scope, removed, placeIn(before, spanOf(hunk.removed))));
  }
  return changes;
}

/** A passage's place, as `text` has it. */
export function placeIn(text: string, span: Span): Place {
  return { ...neighboursOf(text, span.start, span.end), ...gapOf(text, span) };
}

/** Of the two gaps around a passage, the narrower is its own, and the wider parts the paragraphs. */
function gapOf(text: string, { start, end }: Span): Place {
  const [lead, rest] = [text.slice(0, start).trimEnd(), text.slice(end).trimStart()];
  const [left, right] = [text.slice(lead.length, start), text.slice(end, text.length - rest.length)];
  if (rest === '') return { gap: lead === '' ? lineEndingOf(text) : left };
  return lead === '' || breaksIn(left) > breaksIn(right) ? { gap: right, leads: true } : { gap: left };
}

/** A closing fence or a short line may stand in several places, so each is quoted with as much as tells it apart. */
function neighboursOf(text: string, start: number, end: number): Pick<Place, 'after' | 'next'> {
  const whole = text.slice(0, start).trimEnd();
  if (whole === '') return { after: '' };
  const lead = whole.slice(whole.lastIndexOf('\n', whole.length - ANCHOR_CHARS) + 1);
  const rest = text.slice(end, end + ANCHOR_CHARS);
  const [earlier, later] = [sentencesIn(lead), sentencesIn(rest)];
  const unique = (quote: (count: number) => string): string | undefined =>
    [1, 2, 4, 8, 16].map(quote).find((passage) => placesOf(text, passage).length === 1);
  const next = unique((count) => textAt(rest, later.slice(0, count)));
  const after = unique((count) => textAt(lead, earlier.slice(-count))) ?? lead.trim();
  return next === undefined ? { after } : { after, next };
}

function sentencesOf(text: string): Sentence[] {
  return sentencesIn(text).map((span) => ({ ...span, key: textAt(text, [span]).replace(LIST_MARK, '') }));
}

/** Lines are matched first, and sentences only within lines that differ. A sentence that merely moved is no change. */
function hunksOf(before: string, old: Sentence[], after: string, now: Sentence[]): Hunk[] {
  const [oldCopies, newCopies] = [groupBy(old, ({ key }) => key), groupBy(now, ({ key }) => key)];
  for (const each of [...old, ...now])
    each.isKept = oldCopies.get(each.key)?.length === 1 && newCopies.get(each.key)?.length === 1;

  return differences(linesIn(before, old), linesIn(after, now), 0)
    .flatMap(({ removed, added, at }) => differences(alone(removed), alone(added), at))
    .flatMap((hunk) => {
      const [removed, added] = [stretchesOf(hunk.removed), stretchesOf(hunk.added)];
      return removed.length <= 1 && added.length <= 1
        ? [{ ...hunk, removed: removed.flat(), added: added.flat() }]
        : [
            ...added.map((stretch) => ({ ...hunk, removed: [], added: stretch })),
            ...removed.map((stretch) => ({ ...hunk, removed: stretch, added: [] })),
          ];
    });
}

function stretchesOf(sentences: Sentence[]): Sentence[][] {
  let kept = 0;
  const groups = groupBy(sentences, ({ isKept }) => (isKept ? `kept ${kept++}` : String(kept)));
  return [...groups.values()].filter(([first]) => !first?.isKept);
}

/** Parts a hunk at each sentence that has been reworded, so that its neighbours don't go with it. */
function pairOff(hunk: Hunk, isWary: boolean): Hunk[] {
  const { removed, added } = hunk;
  if (removed.length * added.length > MOST_COMPARISONS) return [hunk];
  const fieldOf = (key: string): string | undefined => /^[a-z][a-z_-]*: /.exec(key)?.[0];
  const newWords = added.map(({ key }) => wordsOf(key));
  const candidates = removed.flatMap(({ key }, from) => {
    const words = wordsOf(key);
    return newWords.flatMap((others, to) => {
      const twin = added[to]?.key ?? '';
      const shared = sharedBy(words, others);
      const score = (2 * shared) / Math.max(1, words.size + others.size);
      // Rules in a long text are often phrased alike, so there a new rule is easily taken for a rewording.
      const isAlike = twin.length >= key.length / 2 && (isWary ? score > 3 / 4 : score >= 1 / 2);
      const isExtended = shared > 0 && shared === words.size;
      const isSameField = fieldOf(key) !== undefined && fieldOf(key) === fieldOf(twin);
      return isAlike || isExtended || isSameField ? [{ from, to, score }] : [];
    });
  });
  const twins: Pair[] = [];
  for (const { from, to } of candidates.sort((a, b) => b.score - a.score))
    if (twins.every(([a, b]) => (a - from) * (b - to) > 0)) twins.push([from, to]);
  twins.sort(([a], [b]) => a - b);

  // A sentence that says all that its twin's neighbours said has merged them, and they would otherwise stand twice.
  const taken: Pair[] = [];
  const rewordings = twins.map(([from, to], index) => {
    const isMerged = (at: number): boolean => shareKept(removed[at]?.key ?? '', added[to]?.key ?? '') === 1;
    let [first, last] = [from, from];
    while (first - 1 > (taken.at(-1)?.[0] ?? -1) && isMerged(first - 1)) first--;
    while (last + 1 < (twins[index + 1]?.[0] ?? removed.length) && isMerged(last + 1)) last++;
    taken.push(...range(last + 1 - first, first).map((at): Pair => [at, to]));
    return {
      removed: removed.slice(first, last + 1),
      added: added.slice(to, to + 1),
      at: removed[first - 1]?.end ?? hunk.at,
      isRewording: true,
    };
  });
  const rest = between(alone(removed), alone(added), taken, hunk.at);
  return [...rest.filter((each) => each.removed.length + each.added.length > 0), ...rewordings].sort(
    (a, b) => a.at - b.at,
  );
}

/** What two lists of lines or sentences don't share. Only items that both have are compared, which keeps it quick. */
function differences(old: Sentence[][], now: Sentence[][], at: number): Hunk[] {
  const keysOf = (items: Sentence[][]): string[] => items.map((item) => item.map(({ key }) => key).join(' '));
  const common = (keys: string[], others: Set<string>): { key: string; index: number }[] =>
    keys.flatMap((key, index) => (others.has(key) ? [{ key, index }] : []));
  const [oldKeys, newKeys] = [keysOf(old), keysOf(now)];
  const [a, b] = [common(oldKeys, new Set(newKeys)), common(newKeys, new Set(oldKeys))];
  const steps = diffArrays(a, b, { comparator: (x, y) => x.key === y.key, maxEditLength: MOST_MOVES });
  const pairs: Pair[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of steps ?? []) {
    if (!added && !removed)
      for (const step of range(count)) pairs.push([a[from + step]?.index ?? 0, b[to + step]?.index ?? 0]);
    [from, to] = [from + (added ? 0 : count), to + (removed ? 0 : count)];
  }
  return between(old, now, pairs, at);
}

function between(old: Sentence[][], now: Sentence[][], pairs: Pair[], at: number): Hunk[] {
  const ends: Pair[] = [...pairs, [old.length, now.length]];
  return ends.flatMap(([oldEnd, newEnd], index) => {
    const [from, to] = ends[index - 1] ?? [-1, -1];
    if (from + 1 === oldEnd && to + 1 === newEnd) return [];
    const [removed, added] = [old.slice(from + 1, oldEnd).flat(), now.slice(to + 1, newEnd).flat()];
    return [{ removed, added, at: old[from]?.at(-1)?.end ?? at }];
  });
}

function alone(sentences: Sentence[]): Sentence[][] {
  return sentences.map((sentence) => [sentence]);
}

function linesIn(text: string, sentences: Sentence[]): Sentence[][] {
  const lines: Sentence[][] = [];
  for (const [index, sentence] of sentences.entries()) {
    if (index === 0 || text.slice(sentences[index - 1]?.end, sentence.start).includes('\n')) lines.push([]);
    lines.at(-1)?.push(sentence);
  }
  return lines;
}

function spanOf(spans: readonly Span[]): Span {
  return { start: spans[0]?.start ?? 0, end: spans.at(-1)?.end ?? 0 };
}

function textAt(text: string, spans: readonly Span[]): string {
  const { start, end } = spanOf(spans);
  return text.slice(start, end);
}

/** New text goes at the end. But a template ends with its question, so there it goes before the placeholders' paragraph. */
export function addition(scope: string, text: string, added: string): Change {
  const ending = lineEndingOf(text);
  const passage = added.trim().replace(/\r?\n/g, ending);
  const gap = /\n\s*\n/.test(text) || passage.includes('\n') ? ending + ending : ending;
  if (templateColumns(text).length === 0) return insertion(scope, passage, { gap });
  const at = endOfInstructions(text);
  return insertion(scope, passage, { ...neighboursOf(text, at, at), gap });
}
