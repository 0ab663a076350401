import { diffWordsWithSpace, type Change } from 'diff';
import type { JSX } from 'preact';

export interface Line {
  kind: 'file' | 'gap' | 'added' | 'removed' | 'same';
  text: string;
  words?: Change[];
}

const KINDS: Partial<Record<string, Line['kind']>> = { '+': 'added', '-': 'removed', ' ': 'same' };
const SIGNS = { added: '+', removed: '−', same: '' };
const MOST_LINES = 3000;
const MOST_WORD_EDITS = 200;

/** A hunk's header says how many lines it has, so that a line of text is never taken for a file's name. */
function linesOf(patch: string): Line[] {
  const lines: Line[] = [];
  let left = 0;
  for (const text of patch.split('\n')) {
    const kind = left > 0 ? KINDS[text.charAt(0)] : undefined;
    const hunk = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(text);
    if (kind) {
      lines.push({ kind, text: text.slice(1) });
      left -= kind === 'same' ? 2 : 1;
    } else if (hunk) {
      left = Number(hunk[1] ?? 1) + Number(hunk[3] ?? 1);
      if (Number(hunk[2]) > 1) lines.push({ kind: 'gap', text: `line ${hunk[2] ?? ''}` });
    } else if (text.startsWith('+++ '))
      lines.push({ kind: 'file', text: text.slice(4).replace(/@\d+\s*$/, '') });
  }
  return lines;
}

/** Where as many lines are added as were just removed, each was probably edited, so its changed words are marked. */
function markWords(lines: Line[]): void {
  const runOf = (kind: Line['kind'], from: number): Line[] => {
    let end = from;
    while (lines[end]?.kind === kind) end++;
    return lines.slice(from, end);
  };
  for (let at = 0; at < lines.length; at++) {
    const removed = runOf('removed', at);
    const added = runOf('added', at + removed.length);
    for (const [index, old] of removed.length === added.length ? removed.entries() : []) {
      const now = added[index] ?? old;
      const words = diffWordsWithSpace(old.text, now.text, { maxEditLength: MOST_WORD_EDITS });
      old.words = words?.filter((word) => !word.added);
      now.words = words?.filter((word) => !word.removed);
    }
    at += Math.max(0, removed.length + added.length - 1);
  }
}

export function shownLines(patch: string): Line[] {
  const all = linesOf(patch);
  const lines = all.slice(0, MOST_LINES);
  markWords(lines);
  if (all.length > lines.length)
    lines.push({ kind: 'gap', text: `${all.length - lines.length} more lines; "ratchet diff" has them all` });
  return lines;
}

export function DiffLine({ line: { kind, text, words } }: { line: Line }): JSX.Element {
  return (
    <div class={`row ${kind}`}>
      {kind !== 'file' && kind !== 'gap' && <span class="sign">{SIGNS[kind]}</span>}
      <span>
        {words?.map(({ value, added, removed }, at) =>
          added || removed ? <mark key={at}>{value}</mark> : value,
        ) ?? text}
      </span>
    </div>
  );
}

export function Diff({ patch }: { patch: string }): JSX.Element {
  const lines = shownLines(patch);
  return (
    <div class="diff" tabIndex={lines.length > 20 ? 0 : undefined}>
      {lines.map((line, index) => (
        <DiffLine key={index} line={line} />
      ))}
    </div>
  );
}
