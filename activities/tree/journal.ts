import { required } from '../../core/errors';
import type { RunRef } from '../../core/names';
import type { TreeSpec } from '../../core/run/spec';
import type { Mark, NodeRecord } from '../../core/tree/node';
import { recollect, type Brief, type Recollection } from '../../core/tree/prompts';
import { addMark, emptyTree, type Tree } from '../../core/tree/tree';
import { openRun, type RunContext } from '../runs/run-context';
import type { Services } from '../services';

export function treeSpecOf({ spec }: RunContext): TreeSpec {
  return required(spec.tree, 'tree');
}

export function briefOf(context: RunContext): Brief {
  return treeSpecOf(context).brief;
}

export function markOf({ number, parent, stage, repairs, code, score }: NodeRecord): Mark {
  return { number, parent, stage, repairs, code, score };
}

export async function readNode({ records }: RunContext, number: number): Promise<NodeRecord> {
  return required(await records.node(number), `node ${number}`);
}

export function recall(context: RunContext, numbers: readonly number[]): Promise<Recollection[]> {
  return Promise.all(numbers.map(async (number) => recollect(await readNode(context, number))));
}

/** Empty, unless Temporal has lost the run and it goes on from the store. */
export async function recoverTree(services: Services, run: RunRef): Promise<Tree> {
  const context = await openRun(services, run);
  const tree = emptyTree();
  for (const number of await context.records.nodes.numbers())
    addMark(tree, markOf(await readNode(context, number)), briefOf(context).direction);
  return tree;
}
