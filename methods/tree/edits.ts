// From a proposer's reply to a program: search-and-replace blocks, or a whole rewrite.
import { maxBy } from 'es-toolkit/array';
import { withoutFence, withoutReasoning } from '../../core/artifacts/reply-text';
import type { Refusal } from '../../core/artifacts/rules';
import { freeLines, withinBlocks } from './frozen-text';

export interface Draft {
  plan: string;
  code: string;
}

const OPENS_EDIT = /^<{5,9} ?SEARCH[ \t]*$/gm;
const EDIT = /^<{5,9} ?SEARCH[ \t]*\n([\s\S]*?)^={7}[ \t]*\n([\s\S]*?)^>{5,9} ?REPLACE[ \t]*$/gm;
const OPENS_FENCE = /^(`{3,}|~{3,})[^`\n]*$/m;

/** In `prose`, as a model writes it, the code must be fenced. Otherwise the whole reply is code. */
export function draftFrom(
  reply: string,
  base: string,
  { prose, maxChars }: { prose: boolean; maxChars: number },
): Draft | Refusal {
  const text = (prose ? withoutReasoning(reply) : reply)?.replaceAll('\r\n', '\n');
  if (text === undefined) return { refused: 'truncated', reason: 'the reply ends inside its reasoning' };
  if (text.trim() === '') return { refused: 'empty', reason: 'nothing was proposed' };
  const plain = base.replaceAll('\r\n', '\n');
  const written =
    text.search(OPENS_EDIT) >= 0 ? applyEdits(text, plain) : prose ? fencedCode(text) : bareCode(text);
  if ('refused' in written) return written;

  const kept = withinBlocks(
    base,
    base.includes('\r\n') ? written.code.replaceAll('\n', '\r\n') : written.code,
  );
  if ('breach' in kept) return { refused: 'frozen', reason: kept.breach };
  const { code } = kept;
  if (code.trim() === '') return { refused: 'empty', reason: 'the program would be empty' };
  if (code.trim() === base.trim()) return { refused: 'unchanged', reason: 'it changes nothing' };
  if (code.length > maxChars)
    return { refused: 'oversized', reason: `it has ${code.length} characters; maxChars is ${maxChars}` };
  return { plan: written.plan.trim(), code };
}

function bareCode(text: string): Draft | Refusal {
  const code = withoutFence(text);
  if (code === null) return { refused: 'truncated', reason: 'its code fence never closes' };
  return { plan: '', code: code === text ? text : `${code}\n` };
}

/** The longest block, since a plan may quote a command or a line. */
function fencedCode(text: string): Draft | Refusal {
  const blocks: Draft[] = [];
  let rest = text;
  for (let open; (open = OPENS_FENCE.exec(rest));) {
    const inside = rest.slice(open.index + open[0].length + 1);
    const close = new RegExp(`^${open[1] ?? ''}[ \\t]*$`, 'm').exec(inside);
    if (close === null) return { refused: 'truncated', reason: 'its code fence never closes' };
    blocks.push({
      plan: text.slice(0, text.length - rest.length + open.index),
      code: inside.slice(0, close.index),
    });
    rest = inside.slice(close.index + close[0].length);
  }
  const reason = 'it has neither a fenced code block nor SEARCH/REPLACE blocks';
  return maxBy(blocks, ({ code }) => code.length) ?? { refused: 'malformed', reason };
}

/** One block that doesn't apply refuses them all: the rest would be scored as a change that was never made. */
function applyEdits(text: string, base: string): Draft | Refusal {
  const edits = [...text.matchAll(EDIT)];
  if (edits.length !== text.match(OPENS_EDIT)?.length)
    return { refused: 'truncated', reason: 'a SEARCH block has no "=======" and ">>>>>>> REPLACE"' };
  const linesOf = (block = ''): string[] => block.split('\n').slice(0, -1);
  let lines = base.split('\n');
  for (const [, search, replacement] of edits) {
    const wanted = linesOf(search);
    const free = freeLines(lines.join('\n'));
    const places = [...lines.keys()].filter(
      (start) =>
        wanted.length > 0 && wanted.every((line, at) => lines[start + at]?.trimEnd() === line.trimEnd()),
    );
    const start = places.find((place) => free.slice(place, place + wanted.length).some(Boolean)) ?? places[0];
    if (start === undefined)
      return {
        refused: 'malformed',
        reason: `these whole lines are not in the program: ${(search ?? '').slice(0, 200)}`,
      };
    lines = [...lines.slice(0, start), ...linesOf(replacement), ...lines.slice(start + wanted.length)];
  }
  return { plan: text.slice(0, text.search(OPENS_EDIT)).replace(/```\w*\s*$/, ''), code: lines.join('\n') };
}
