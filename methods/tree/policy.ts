import type { Random } from '../../core/random';
import type { Place } from './node';
import { ranked, type Tree, type TreeSettings } from './tree';

/** What to grow next. `growing` are the nodes that other slots are working on. */
export function chooseMove(
  tree: Tree,
  growing: readonly Place[],
  settings: TreeSettings,
  random: Random,
): Omit<Place, 'number'> {
  const draft = { stage: 'draft', parent: null, repairs: 0 } as const;
  if (tree.drafts + growing.filter(({ stage }) => stage === 'draft').length < settings.drafts) return draft;

  if (random() < settings.debugChance) {
    const parents = new Set([...tree.marks, ...growing].map(({ parent }) => parent));
    const leaves = tree.marks.filter(
      ({ number, score, repairs }) => score === null && repairs < settings.debugDepth && !parents.has(number),
    );
    const leaf = leaves[Math.floor(random() * leaves.length)];
    if (leaf) return { stage: 'debug', parent: leaf.number, repairs: leaf.repairs + 1 };
  }

  const [best] = ranked(tree, settings.direction);
  return best ? { stage: 'improve', parent: best.number, repairs: 0 } : draft;
}
