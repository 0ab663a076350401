import { EXIT } from '../../../cli/exit-codes';
import type { JsonFlag } from '../../../cli/flags';
import { answer } from '../../../cli/output/terminal';
import { connect, InputError, type TreeNode } from '../../../client';
import { describeNode, treeLines } from '../drawing';

export async function tree(
  id: string | undefined,
  { node, json }: JsonFlag & { node?: number },
): Promise<number> {
  const run = await (await connect()).run(id);
  const { best } = await run.status();
  const nodes = await run.nodes(node);
  if (node === undefined)
    answer(json, nodes, () => treeLines(nodes, best?.node).join('\n') || 'No node has finished yet.');
  else if (nodes[0]) answer(json, nodes[0], () => nodes.map(inFull).join(''));
  else throw new InputError(`run ${run.id} has no node ${node}`);
  return EXIT.done;
}

function inFull(node: TreeNode): string {
  const parts = {
    Plan: node.plan,
    Code: node.code,
    Output: node.output,
    Exception: node.exception,
    Analysis: node.analysis,
  };
  return [
    `Node ${describeNode(node)}${node.parent === null ? '' : `, from node ${node.parent}`}`,
    ...Object.entries(parts).flatMap(([name, text]) => (text ? [`${name}:\n${text.trimEnd()}`] : [])),
  ].join('\n\n');
}
