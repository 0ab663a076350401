import { createTwoFilesPatch } from 'diff';
import { ofRun, recordNumber } from '../../../client/views/define';
import type { PageRules } from '../../../client/views/overview';
import type { RunSource } from '../../../client/views/sources';
import { NotFoundError } from '../../../core/errors';
import { NodeJournal } from '../infra/node-journal';
import { readEach } from '../../../infra/store/batches';
import { outlineOf, type Direction, type NodeOutline } from '../node';
import { readNodes } from './nodes';

export interface SolutionTree {
  direction: Direction;
  best?: number;
  nodes: NodeOutline[];
}

const MOST_NODES_IN_REPORT = 200;

export const treeViews = {
  tree: ofRun({}, readSolutionTree),
  node: ofRun({ node: recordNumber }, async ({ archive, spec }, { node: number }) => {
    const [node] = await readNodes(archive, spec.id, number);
    if (node === undefined) throw new NotFoundError(`run ${spec.id} has no node ${number}`);
    const [parent] = node.parent === null ? [] : await readNodes(archive, spec.id, node.parent);
    const patch =
      parent && createTwoFilesPatch('parent', `Changed from node ${parent.number}`, parent.code, node.code);
    return { ...node, patch };
  }),
};

export const treePages: PageRules = {
  row: ({ tree }) => ({ tree: tree && { ...tree, outline: [], elites: undefined, report: undefined } }),
  overview: (_, { tree }) => ({ report: tree?.report }),
  async inReport(source) {
    const { nodes, best } = await readSolutionTree(source);
    const shown = nodes.filter(
      ({ number }, index) => index >= nodes.length - MOST_NODES_IN_REPORT || number === best,
    );
    return [{ view: 'tree' }, ...shown.map(({ number }) => ({ view: 'node', node: number }))];
  },
};

async function readSolutionTree({ archive, spec, stored }: RunSource): Promise<SolutionTree> {
  const journal = new NodeJournal(archive, spec.id).nodes;
  const records = await readEach(await journal.numbers(), (number) => journal.read(number));
  const nodes = records.flatMap((node) => (node ? [outlineOf(node)] : []));
  return { direction: stored.tree?.direction ?? 'maximize', best: stored.tree?.best?.node, nodes };
}
