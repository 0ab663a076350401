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

/** A list that only grows. A rule's key is its own folded text, so rules never conflict and never repeat. */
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
      (text, { key, after }) => (after === null || contains(text, key) ? text : withLine(text, `- ${after}`)),
      content,
    ),
};
