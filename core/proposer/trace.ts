// What an agent did between its task and its answer, in a form that a proposer has room for.
import { maxBy } from 'es-toolkit/array';
import type { Contents } from '../artifacts/artifact';
import { clipped } from '../text';

/** One inner call, of a model or a tool. */
export interface TraceStep {
  /** The artifact that it was sent, or else what was called. */
  name?: string;
  input: string;
  output: string;
}

/** A long trace keeps its start, where the plan is made, and its end. */
const KEPT = { first: 4, last: 8, chars: 2000 };
/** Anything shorter could be in a request by chance. */
const TELLING_CHARS = 12;

/** Names the artifact that each step was sent, and leaves its text out, since the proposer has that already. */
export function tidyTrace(steps: readonly TraceStep[], contents: Contents): TraceStep[] | undefined {
  if (steps.length === 0) return undefined;
  // The agent may have filled placeholders in, so it is the text between them that is looked for.
  const prompts = Object.entries(contents).map(([id, text]) => ({
    id,
    pieces: text
      .split(/\{+\w+\}+|\$\w+/)
      .map((piece) => piece.trim())
      .filter(({ length }) => length >= TELLING_CHARS),
  }));
  const tidy = ({ name, input, output }: TraceStep): TraceStep => {
    const found = prompts
      .map(({ id, pieces }) => ({ id, pieces: pieces.filter((piece) => input.includes(piece)) }))
      .filter(({ pieces }) => pieces.length > 0);
    const sent = maxBy(found, ({ pieces }) => pieces.join('').length);
    const rest = sent?.pieces.reduce((text, piece) => text.replace(piece, '…'), input) ?? input;
    return { name: sent?.id ?? name, input: clipped(rest, KEPT.chars), output: clipped(output, KEPT.chars) };
  };
  const skipped = steps.length - KEPT.first - KEPT.last;
  const gap = { input: `[${skipped} steps are left out]`, output: '' };
  return (skipped > 1 ? steps.toSpliced(KEPT.first, skipped, gap) : steps).map(tidy);
}

export function describeTrace(trace: readonly TraceStep[], chars = Infinity): string {
  const share = Math.floor(chars / trace.length / 2);
  return trace
    .map(
      ({ name, input, output }, index) =>
        `\nStep ${index + 1}${name ? ` (${name})` : ''} got: ${clipped(input, share)}\nIt gave: ${clipped(output, share)}`,
    )
    .join('');
}
