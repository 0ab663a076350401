// Which node a new one is grown from, and which elites it is shown.
import { sum } from 'es-toolkit/math';
import { shuffled, type Random } from '../../core/random';
import { bestElite, cellOf, shareOf, type Elite, type EliteArchive } from './archive';
import type { Direction, Place } from './node';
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

/**
 * An elite to improve in place of the best node, or none. Its chance is the share of the run that has passed since the
 * last new best, so a search that is climbing stays greedy and one that is stuck spreads out, whatever its budget.
 */
export function chooseElite(
  { archive, sinceBest, nodes }: Tree,
  growing: readonly Place[],
  random: Random,
): Elite | undefined {
  if (archive === undefined || random() >= sinceBest / nodes) return undefined;
  const elites = alongRandomHeading(archive, random);
  // New cells are found from the edge, and 2 is the lowest whole power at which the edge keeps its share however many
  // cells are filled. An elite that has often been tried gives way to the next.
  const weights = elites.map(({ node, island, children }, index) => {
    const underWay = growing.filter((place) => place.parent === node && place.island === island).length;
    return 1 / (index + 1) ** 2 / (1 + children + underWay);
  });
  let left = random() * sum(weights);
  return elites[weights.findIndex((weight) => (left -= weight) < 0)];
}

/** Furthest first. A feature that a node lacks puts it in the middle of that axis. */
function alongRandomHeading({ axes, elites }: EliteArchive, random: Random): Elite[] {
  const heading = axes.map((axis) => ({ axis, pull: 2 * random() - 1 }));
  const reach = ({ features }: Elite): number =>
    sum(heading.map(({ axis, pull }, index) => pull * (shareOf(axis, features[index]) ?? 0.5)));
  return shuffled(elites, random)
    .map((elite) => ({ elite, far: reach(elite) }))
    .sort((a, b) => b.far - a.far)
    .map(({ elite }) => elite);
}

/** Elites of the island's other cells: the best of them, and then any. */
export function chooseInspirations(
  archive: EliteArchive,
  { parent, island }: Place,
  { inspirations, direction }: { inspirations: number; direction: Direction },
  random: Random,
): number[] {
  const source = archive.elites.find(({ node }) => node === parent);
  const taken = source && cellOf(archive, source.features);
  const others = archive.elites.filter(
    (elite) => elite.island === island && cellOf(archive, elite.features) !== taken,
  );
  const best = bestElite(others, direction);
  const rest = others.filter((elite) => elite !== best);
  return (best ? [best, ...shuffled(rest, random)] : []).slice(0, inspirations).map(({ node }) => node);
}
