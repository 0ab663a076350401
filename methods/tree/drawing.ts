import { groupBy } from '../../core/collections';
import { oneLine } from '../../core/figures';
import type { NodeOutline } from './node';

export function showScore(score: number): string {
  return String(Number(score.toPrecision(6)));
}

export function describeNode(node: NodeOutline & { exception?: string }): string {
  const { number, stage, score, exception } = node;
  const result =
    score === null ? `✗ bug${exception ? `: ${oneLine(exception, 80)}` : ''}` : `● ${showScore(score)}`;
  return `${number} ${stage} ${result}`;
}

/** Deep enough to show the shape. A long chain of improvements would otherwise run off the screen. */
const MOST_INDENT = 30;

/** One line a node. A node whose parent isn't among them is drawn as a root. */
export function treeLines(nodes: readonly NodeOutline[], best: number | undefined): string[] {
  const known = new Set(nodes.map(({ number }) => number));
  const children = groupBy(
    [...nodes].sort((a, b) => a.number - b.number),
    ({ parent }) => String(parent !== null && known.has(parent) ? parent : 'root'),
  );
  const entries = (key: string, indent: string): { node: NodeOutline; indent: string; isLast: boolean }[] =>
    (children.get(key) ?? [])
      .map((node, index, all) => ({ node, indent, isLast: index === all.length - 1 }))
      .reverse();
  const lines: string[] = [];
  const stack = entries('root', '');
  for (let next; (next = stack.pop());) {
    const { node, indent, isLast } = next;
    lines.push(
      `${indent}${isLast ? '└─' : '├─'} ${describeNode(node)}${node.number === best ? '  ★ best' : ''}`,
    );
    stack.push(...entries(String(node.number), (indent + (isLast ? '   ' : '│  ')).slice(-MOST_INDENT)));
  }
  return lines;
}
