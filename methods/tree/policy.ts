import type { Random } from '../../core/random';
import { chooseElite } from './archive-policy';
import type { Place } from './node';
import { ranked, type Tree, type TreeSettings } from './tree';

/** What to grow next. `growing` are the nodes that other slots are working on. */
export function chooseMove(
  tree: Tree,
  growing: readonly Place[],
  settings: TreeSettings,
  random: Random,
): Omit<Place, 'number'> {
  const drafts = tree.drafts + growing.filter(({ stage }) => stage === 'draft').length;
  // Drafts are dealt to the islands in turn, and any other node stays on its parent's, if that has one.
  const home = (island: number | undefined): Pick<Place, 'island'> =>
    tree.archive ? { island: island ?? drafts % tree.archive.islands } : {};
  const draft = { stage: 'draft', parent: null, repairs: 0, ...home(undefined) } as const;
  if (drafts < settings.drafts) return draft;

  if (random() < settings.debugChance) {
    const parents = new Set([...tree.marks, ...growing].map(({ parent }) => parent));
    const leaves = tree.marks.filter(
      ({ number, score, repairs }) => score === null && repairs < settings.debugDepth && !parents.has(number),
    );
    const leaf = leaves[Math.floor(random() * leaves.length)];
    if (leaf) return { stage: 'debug', parent: leaf.number, repairs: leaf.repairs + 1, ...home(leaf.island) };
  }

  const elite = chooseElite(tree, growing, random);
  if (elite) return { stage: 'improve', parent: elite.node, repairs: 0, island: elite.island };

  const [best] = ranked(tree, settings.direction);
  return best ? { stage: 'improve', parent: best.number, repairs: 0, ...home(best.island) } : draft;
}
