// From what a proposal would make of the artifacts to the edits that are measured one by one.
import { own } from '../collections';
import { required } from '../errors';
import { WHOLE_TEXT } from '../strategies/single-slot';
import type { Change } from '../strategies/strategy';
import type { Contents } from './artifact';
import { currentValue, type Diff, type Edit } from './diff';
import { changesIn, isAbridged, isLong, splitRewrite } from './hunks';
import type { Refusal, Rules } from './rules';

const MOST_PIECES = 12;
export const ABRIDGED: Refusal = {
  refused: 'truncated',
  reason: 'it leaves out much of the text that it rewrites',
};

const TOO_MANY: Refusal = {
  refused: 'oversized',
  reason: `it changes more than ${MOST_PIECES} places. Propose small edits`,
};
const ONLY_MOVES: Refusal = { refused: 'unchanged', reason: 'it only moves or leaves out what is there' };
const DATA = /^\s*(?:\{\s*"|\[\s*(?:["{[]|-?[\d.]+\s*,)|#!)/;
const CODE =
  /^(?:(?:async )?(?:def|function) \w+\(|class \w+(?:\(|:| \{)|from [\w.]+ import |import [\w.]+\r?$|import .{1,200} from ['"]|export (?:default|const|function|class) |(?:const|let) \w+ = |#include )/m;

/** Code and data break when a part of a change is taken without the rest. */
export function isProse(name: string, text: string): boolean {
  return (
    /(?:^|\/)[^./]*$|\.(?:md|mdx|markdown|txt|text|rst|prompt|j2|jinja2?|tmpl|hbs|jsonl)$/i.test(name) &&
    (name.endsWith('.jsonl') || !DATA.test(text)) &&
    // A text with no file type may be a program. A prompt that quotes one fences it.
    (name.includes('.') || text.includes('```') || !CODE.test(text))
  );
}

/** The text that an edit rewrites as a whole, with the name of its file. */
function rewritten(
  { artifact, key, before, after }: Edit,
  rules: Rules,
): { name: string; before: string; after: string } | undefined {
  const { strategy, fileName = '' } = required(own(rules, artifact), artifact);
  if (before === null || after === null) return undefined;
  if (strategy === 'file-tree') return { name: key, before, after };
  return strategy === 'single-slot' && key === WHOLE_TEXT ? { name: fileName, before, after } : undefined;
}

/** A rewrite of one prose text becomes its hunks. Anything else stands or falls as a whole, less its deletions. */
export function splitDiff(diff: Diff, contents: Contents, rules: Rules, isPatch = false): Diff[] | Refusal {
  const { breaking } = diff;
  const editsOf = ({ artifact }: Edit, changes: Change[]): Edit[] =>
    changes
      .map((change) => ({ ...change, artifact, before: null }))
      .map((edit) => ({ ...edit, before: currentValue(contents, edit, rules) }))
      .filter(({ before, after }) => before !== after);

  const together: Edit[] = [];
  const apart: Edit[][] = [];
  for (const edit of diff.edits) {
    const text = rewritten(edit, rules);
    if (text === undefined) {
      together.push(edit);
      continue;
    }
    const { name, before, after } = text;
    const [prose, long] = [isProse(name, before), isLong(before)];
    // A short contract is replaced whole, since its old and its new terms can't stand side by side.
    const isSplit = prose && (long || !breaking);
    const isAlone = diff.edits.length === 1 && !breaking;
    const split = (): Change[][] =>
      isAlone
        ? splitRewrite(edit.key, before, after, isPatch)
        : changesIn(edit.key, before, after, isPatch).map((change) => [change]);
    const pieces = (isSplit ? split() : [])
      .map((changes) => editsOf(edit, changes))
      .filter(({ length }) => length > 0);
    if (pieces.filter(({ length }) => length === 1).length > MOST_PIECES) return TOO_MANY;
    const joining = isAlone ? [] : pieces.filter(([first]) => first?.after !== null);
    together.push(...joining.flat());
    apart.push(...pieces.filter((piece) => !joining.includes(piece)));
    if ((breaking ? joining : pieces).length > 0) continue;
    if ((prose || long) && !isPatch && isAbridged(before, after)) return ABRIDGED;
    if (isSplit && long) return ONLY_MOVES;
    together.push(edit);
  }
  return [
    ...(together.length > 0 ? [{ edits: together, breaking }] : []),
    ...apart.map((edits) => ({ edits, breaking: false })),
  ];
}
