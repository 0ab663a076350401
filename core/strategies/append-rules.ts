import { folded } from '../text';
import { withLine, withoutBullet } from './lines';
import type { Strategy } from './strategy';

function keyOf(text: string): string {
  return text
    .split('\n')
    .map((line) => folded(withoutBullet(line)))
    .filter((line) => line !== '')
    .join('\n');
}

function contains(content: string, key: string): boolean {
  return `\n${keyOf(content)}\n`.includes(`\n${key}\n`);
}

/** Only a revert takes a rule out. */
function without(content: string, key: string): string {
  const lines = content.split('\n');
  const first = key.split('\n')[0];
  for (const [start, line] of lines.entries()) {
    const length =
      keyOf(line) === first
        ? lines
            .slice(start)
            .findIndex((_, last) => keyOf(lines.slice(start, start + last + 1).join('\n')) === key) + 1
        : 0;
    if (length > 0) return [...lines.slice(0, start), ...lines.slice(start + length)].join('\n');
  }
  return content;
}

/** A list that proposals add to. A rule's key is its own folded text, so rules never conflict and never repeat. */
export const appendRules: Strategy = {
  instructions: () => 'Write one new general rule, in a sentence or two. It is added to the list.',

  parse(proposal, content) {
    const rule = withoutBullet(proposal.trim());
    const key = keyOf(rule);
    if (key === '') return { refused: 'empty', reason: 'nothing was proposed' };
    return contains(content, key) ? [] : [{ key, after: rule }];
  },

  read: (content, key) => (contains(content, key) ? key : null),

  apply: (content, changes) =>
    changes.reduce(
      (text, { key, after }) =>
        after === null ? without(text, key) : contains(text, key) ? text : withLine(text, `- ${after}`),
      content,
    ),
};
