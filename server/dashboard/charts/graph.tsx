// Nodes in columns, with edges from left to right. It is one stop for Tab, and the arrow keys move within it.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { oneLine } from '../../../core/figures';

export interface GraphNode {
  id: string;
  parents: string[];
  label: string;
  /** At the node's right end. */
  figure?: string;
  description: string;
  /** From 0 to 1: how strongly it is coloured. */
  strength?: number;
  kind?: 'best' | 'failed' | 'faded';
}

export interface PlacedNode extends GraphNode {
  column: number;
  row: number;
}

export interface GraphProps<Node> {
  label: string;
  nodes: Node[];
  selected?: string;
  onSelect: (id: string) => void;
  nodeWidth: number;
  headings?: string[];
  /** All its edges at once would be a thicket, so only those of the selection are drawn. */
  isTangled?: boolean;
}

const NODE_HEIGHT = 28;
const ROW = 36;
const GAP = 36;
const PADDING = 8;
const CHARACTER_WIDTH = 7;

export function ancestryOf(nodes: readonly GraphNode[], id: string | undefined): Set<string> {
  const parents = new Map(nodes.map((node) => [node.id, node.parents]));
  const ancestry = new Set(id === undefined ? [] : [id]);
  for (const each of ancestry) for (const parent of parents.get(each) ?? []) ancestry.add(parent);
  return ancestry;
}

function neighbour(nodes: readonly PlacedNode[], from: PlacedNode, key: string): PlacedNode | undefined {
  const nearest = (fits: (node: PlacedNode) => boolean): PlacedNode | undefined =>
    nodes.filter(fits).sort((a, b) => Math.abs(a.row - from.row) - Math.abs(b.row - from.row))[0];
  if (key === 'ArrowUp') return nearest(({ column, row }) => column === from.column && row < from.row);
  if (key === 'ArrowDown') return nearest(({ column, row }) => column === from.column && row > from.row);
  if (key === 'ArrowLeft')
    return (
      nearest(({ id }) => from.parents.includes(id)) ?? nearest(({ column }) => column === from.column - 1)
    );
  return (
    nearest(({ parents }) => parents.includes(from.id)) ?? nearest(({ column }) => column === from.column + 1)
  );
}

export function Graph({
  label,
  nodes,
  selected,
  onSelect,
  nodeWidth,
  headings = [],
  isTangled,
}: GraphProps<PlacedNode>): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const top = PADDING + (headings.length > 0 ? 24 : 0);
  const x = (column: number): number => PADDING + column * (nodeWidth + GAP);
  const y = (row: number): number => top + row * ROW;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const current = byId.get(selected ?? '');
  const ancestry = ancestryOf(nodes, selected);
  const edges = nodes.flatMap((to) =>
    to.parents.flatMap((id) => byId.get(id) ?? []).map((from) => ({ from, to, isLit: ancestry.has(to.id) })),
  );

  const curve = (from: PlacedNode, to: PlacedNode): string => {
    const [x1, y1] = [x(from.column) + nodeWidth, y(from.row) + NODE_HEIGHT / 2];
    const [x2, y2] = [x(to.column), y(to.row) + NODE_HEIGHT / 2];
    return `M${x1},${y1}C${x1 + GAP / 2},${y1} ${x2 - GAP / 2},${y2} ${x2},${y2}`;
  };

  // Only the box scrolls, so that the page stays where it is.
  useLayoutEffect(() => {
    const view = box.current;
    if (!view || !current) return;
    const into = (scrolled: number, size: number, from: number, length: number): number =>
      from < scrolled || from + length > scrolled + size ? from + length / 2 - size / 2 : scrolled;
    view.scrollTo(
      into(view.scrollLeft, view.clientWidth, x(current.column), nodeWidth),
      into(view.scrollTop, view.clientHeight, y(current.row), NODE_HEIGHT),
    );
  }, [selected]);

  const move = (event: KeyboardEvent): void => {
    if (!event.key.startsWith('Arrow') || event.altKey) return;
    event.preventDefault();
    const next = current ? neighbour(nodes, current, event.key) : nodes[0];
    if (next) onSelect(next.id);
  };

  return (
    <div
      ref={box}
      class="graph"
      tabIndex={0}
      role="listbox"
      aria-label={label}
      aria-activedescendant={current && `node-${nodes.indexOf(current)}`}
      onKeyDown={move}
    >
      <svg
        role="presentation"
        width={x(Math.max(0, ...nodes.map(({ column }) => column))) + nodeWidth + PADDING}
        height={y(Math.max(0, ...nodes.map(({ row }) => row))) + NODE_HEIGHT + PADDING}
      >
        <g aria-hidden="true">
          {headings.map((heading, column) => (
            <text key={column} x={x(column) + nodeWidth / 2} y={PADDING + 10} text-anchor="middle">
              {heading}
            </text>
          ))}
          {edges
            .filter(({ from, isLit }) => !isTangled || isLit || from === current)
            .sort((a, b) => Number(a.isLit) - Number(b.isLit))
            .map(({ from, to, isLit }) => (
              <path key={`${from.id} ${to.id}`} class={isLit ? 'edge lit' : 'edge'} d={curve(from, to)} />
            ))}
        </g>
        {nodes.map(
          ({ id, column, row, label: name, figure = '', description, strength = 0, kind = '' }, index) => (
            <g
              key={id}
              id={`node-${index}`}
              class={`node ${kind}`}
              role="option"
              aria-selected={id === selected}
              transform={`translate(${x(column)} ${y(row)})`}
              style={{ '--strength': `${Math.round(42 * strength)}%` }}
              onClick={() => onSelect(id)}
            >
              <title>{description}</title>
              <rect width={nodeWidth} height={NODE_HEIGHT} rx={7} />
              <text x={9} y={NODE_HEIGHT / 2} dy="0.34em">
                {oneLine(name, Math.floor((nodeWidth - 16) / CHARACTER_WIDTH) - figure.length)}
              </text>
              <text class="number" x={nodeWidth - 9} y={NODE_HEIGHT / 2} dy="0.34em" text-anchor="end">
                {figure}
              </text>
            </g>
          ),
        )}
      </svg>
    </div>
  );
}
