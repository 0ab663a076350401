import type { Strategy } from './strategy';

const KEY = 'text';

/** One key: every proposal rewrites the whole text. */
export const singleSlot: Strategy = {
  instructions: () => 'Write the complete new text. It replaces the current one, so keep what already works.',
  parse: (proposal, content) => [
    { key: KEY, after: proposal.trim() === content.trim() ? content : proposal },
  ],
  read: (content) => content,
  apply: (content, changes) => changes.at(-1)?.after ?? content,
};
