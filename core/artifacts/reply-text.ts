const THOUGHT_TAGS = 'think|thinking|reasoning';
const LEADING_THOUGHT = new RegExp(`^\\s*<(${THOUGHT_TAGS})>`, 'i');
const OPENS_THOUGHT = new RegExp(`<(${THOUGHT_TAGS})>`, 'i');

/** A reply without the reasoning that leads it. Null when the reasoning never ended: the reply was cut off. */
export function withoutReasoning(reply: string): string | null {
  const opened = LEADING_THOUGHT.exec(reply)?.[1];
  // Some chat templates put the opening <think> in the prompt, so that only its end is in the reply.
  const tag = opened ?? (OPENS_THOUGHT.test(reply) ? undefined : 'think');
  if (tag === undefined) return reply;
  const end = new RegExp(`</${tag}>`, 'i').exec(reply);
  if (end === null) return opened === undefined ? reply : null;
  return withoutReasoning(reply.slice(end.index + end[0].length).trimStart());
}

/** The inside of a code fence that wraps the whole text. Null when that fence never closes. */
export function withoutFence(text: string): string | null {
  const lines = text.trim().split('\n');
  const fence = /^(`{3,}|~{3,})[^`]*$/.exec(lines[0] ?? '')?.[1];
  if (fence === undefined) return text;

  let depth = 1;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || !line.startsWith(fence)) continue;
    depth += line.trim() === fence ? -1 : 1;
    if (depth > 0) continue;
    // Text after the closing fence means that the fence was part of the content.
    return index === lines.length - 1 ? lines.slice(1, -1).join('\n') : text;
  }
  return null;
}
