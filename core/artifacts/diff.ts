import { uniqBy } from 'es-toolkit/array';
import { byText, mapValues, own } from '../collections';
import { required } from '../errors';
import { strategies } from '../strategies';
import { partsOfKey, replacement } from '../strategies/passages';
import type { Change } from '../strategies/strategy';
import type { Contents, Declaration } from './artifact';

/** Replaces the value of one key of one artifact. Each strategy says what its keys are. */
export interface Edit extends Pick<Change, 'key' | 'place'> {
  artifact: string;
  /** What the key held when the edit was proposed; null if it was absent. */
  before: string | null;
  /** Null deletes the key. */
  after: string | null;
}

export interface Diff {
  edits: Edit[];
  /** The edits change a contract that other artifacts may rely on. */
  breaking: boolean;
}

export type Declarations = Record<string, Pick<Declaration, 'strategy'>>;

function slotOf(edit: Edit): string {
  return `${edit.artifact}/${edit.key}`;
}

export function touchedBy(diff: Diff): string[] {
  return [...new Set(diff.edits.map((edit) => edit.artifact))].sort(byText);
}

export function applyDiff(contents: Contents, diff: Diff, declarations: Declarations): Contents {
  return mapValues(contents, (content, id) => {
    const strategy = strategies[required(own(declarations, id), `declaration of ${id}`).strategy];
    const edits = diff.edits.filter((edit) => edit.artifact === id);
    return edits.length === 0 ? content : strategy.apply(content, edits);
  });
}

/** What the edit's key holds now. */
export function currentValue(contents: Contents, edit: Edit, declarations: Declarations): string | null {
  const { strategy } = required(own(declarations, edit.artifact), `declaration of ${edit.artifact}`);
  return strategies[strategy].read(required(own(contents, edit.artifact), edit.artifact), edit.key);
}

/** The keys to which two diffs give different values. A whole text contests each passage in it. */
export function contestedSlots(a: Diff, b: Diff): string[] {
  const isWithin = (part: Edit, whole: Edit): boolean =>
    part.key !== whole.key && partsOfKey(part.key).scope === whole.key;
  const contests = (x: Edit, y: Edit): boolean =>
    x.artifact === y.artifact && (x.key === y.key ? x.after !== y.after : isWithin(x, y) || isWithin(y, x));
  return b.edits.filter((edit) => a.edits.some((other) => contests(edit, other))).map(slotOf);
}

/** The union of diffs, in key order so that arrival order leaves no trace. On a shared key the first wins. */
export function fuse(diffs: readonly Diff[]): Diff {
  const all = diffs.flatMap((diff) => diff.edits);
  return {
    edits: uniqBy(all, slotOf).sort((a, b) => byText(slotOf(a), slotOf(b))),
    breaking: diffs.some((diff) => diff.breaking),
  };
}

/** Whether a key that the diff rewrites has been rewritten since it was proposed. */
export function overwrites(contents: Contents, diff: Diff, declarations: Declarations): boolean {
  return diff.edits.some((edit) => currentValue(contents, edit, declarations) !== edit.before);
}

/** Undefined if one of the diff's edits would find its key rewritten, or change nothing. */
export function appliedWhole(
  contents: Contents,
  { edits }: Diff,
  declarations: Declarations,
): Contents | undefined {
  let now = contents;
  for (const edit of edits) {
    if (currentValue(now, edit, declarations) !== edit.before) return undefined;
    const next = applyDiff(now, { edits: [edit], breaking: false }, declarations);
    if (next[edit.artifact] === now[edit.artifact]) return undefined;
    now = next;
  }
  return now;
}

/** What takes a diff back out of the contents that it led to. */
export function inverseOf(diff: Diff, after: Contents, declarations: Declarations): Diff {
  const edits = diff.edits.toReversed().map((edit) => {
    const { scope, passage = '', replaces } = partsOfKey(edit.key);
    const inverse = {
      ...edit,
      after: edit.before,
      ...(replaces && replacement(scope, edit.after ?? '', passage)),
    };
    return { ...inverse, before: currentValue(after, inverse, declarations) };
  });
  return { edits, breaking: diff.breaking };
}

/** It adds text, and changes none. */
export function onlyAdds({ edits, breaking }: Diff): boolean {
  return !breaking && edits.every(({ before }) => before === null);
}
