import { hierarchy, tree } from 'd3-hierarchy';
import type { JSX } from 'preact';
import { groupBy } from '../../../core/collections';
import { Graph, type GraphNode, type GraphProps } from './graph';

const ROOT = '';

/** There may be several roots, as a tree search has several drafts. */
export function Tree(props: GraphProps<GraphNode>): JSX.Element {
  const ids = new Set(props.nodes.map(({ id }) => id));
  const children = groupBy(props.nodes, ({ parents }) => parents.find((id) => ids.has(id)) ?? ROOT);
  const forest = hierarchy<GraphNode>({ id: ROOT, parents: [], label: '', description: '' }, ({ id }) =>
    children.get(id),
  );
  const placed = tree<GraphNode>()
    .nodeSize([1, 1])
    .separation(() => 1)(forest)
    .descendants()
    .slice(1);
  const top = Math.min(...placed.map(({ x }) => x));
  return (
    <Graph
      {...props}
      nodes={placed.map(({ data, depth, x }) => ({ ...data, column: depth - 1, row: x - top }))}
    />
  );
}
