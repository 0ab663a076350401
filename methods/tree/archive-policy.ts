// Which elites a new node is grown from, and shown.
import { sum } from 'es-toolkit/math';
import { shuffled, type Random } from '../../core/random';
import { bestElite, cellOf, shareOf, type Elite, type EliteArchive } from './archive';
import type { Direction, Place } from './node';
import type { Tree } from './tree';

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
