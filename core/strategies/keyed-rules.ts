import { folded } from '../text';
import { withLine, withoutBullet } from './lines';
import type { Change, Strategy } from './strategy';

/** Groups: what leads the line, the key, the colon, the text, the line's end. */
const RULE = /^(\s*(?:[-*•]\s+)?)(?=\S)([^:\r\n]{1,80}?)(\s*:[ \t]*)(?![ \t])((?:.*\S)?)(\s*)$/;

function lineOf(lines: readonly string[], key: string): number {
  return lines.findIndex((line) => folded(RULE.exec(line)?.[2] ?? '') === key);
}

function applyOne(content: string, { key, after }: Change): string {
  const lines = content.split('\n');
  const index = lineOf(lines, key);
  if (index === -1) return after === null ? content : withLine(content, after);
  const [, lead = '', , , , end = ''] = RULE.exec(lines[index] ?? '') ?? [];
  lines.splice(index, 1, ...(after === null ? [] : [lead + after + end]));
  return lines.join('\n');
}

/** Lines of `key: text`. A proposal replaces the line that has its key, or adds one. */
export const keyedRules: Strategy = {
  instructions: ({ keys }) =>
    'Write one line of the form "key: text". It replaces the line with that key, or is added if the key is new.' +
    (keys ? ` The key must be one of: ${keys.join(', ')}.` : ''),

  parse(proposal, content, { keys }) {
    const [, , name, , text] = RULE.exec(proposal.trim().replace(/\s*[\r\n\u2028\u2029]\s*/g, ' ')) ?? [];
    if (!name?.trim() || !text) return { refused: 'malformed', reason: 'a proposal must read "key: text"' };
    const key = folded(name);
    if (keys && !keys.map(folded).includes(key)) {
      return { refused: 'malformed', reason: `"${name}" is not one of the declared keys` };
    }
    // The artifact's own spelling of the key is kept.
    const lines = content.split('\n');
    const [, , spelling = name, colon = ': '] = RULE.exec(lines[lineOf(lines, key)] ?? '') ?? [];
    return [{ key, after: spelling + colon + text }];
  },

  read(content, key) {
    const lines = content.split('\n');
    const line = lines[lineOf(lines, key)];
    return line === undefined ? null : withoutBullet(line).trim();
  },

  apply: (content, changes) => changes.reduce(applyOne, content),
};
