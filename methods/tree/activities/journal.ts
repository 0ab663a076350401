import type { RunContext } from '../../../activities/runs/run-context';
import { required } from '../../../core/errors';
import type { ArchiveSettings } from '../config';
import { namedFeatures } from '../features';
import { NodeJournal } from '../infra/node-journal';
import type { Mark, NodeRecord } from '../node';
import { recollect, type Inspiration, type Recollection } from '../prompts';
import type { TreeProgress, TreeSpec } from '../records';
import { addMark, emptyTree } from '../tree';

export function treeSpecOf({ spec }: RunContext): TreeSpec {
  return required(spec.tree, 'tree');
}

export function journalOf({ archive, spec }: RunContext): NodeJournal {
  return new NodeJournal(archive, spec.id);
}

export function archiveOf({ spec }: RunContext): ArchiveSettings | undefined {
  return spec.settings.tree?.archive;
}

export function markOf({ number, parent, stage, repairs, code, score, island, features }: NodeRecord): Mark {
  return { number, parent, stage, repairs, code, score, ...(features && { island, features }) };
}

export async function readNode(context: RunContext, number: number): Promise<NodeRecord> {
  return required(await journalOf(context).node(number), `node ${number}`);
}

export function recall(context: RunContext, numbers: readonly number[]): Promise<Recollection[]> {
  return Promise.all(numbers.map(async (number) => recollect(await readNode(context, number))));
}

export async function readInspiration(context: RunContext, number: number): Promise<Inspiration> {
  const { score, plan, features, code } = await readNode(context, number);
  return {
    number,
    score,
    plan,
    features: namedFeatures(required(archiveOf(context), 'archive'), features),
    code: await context.archive.text(code),
  };
}

/** Empty, unless Temporal has lost the run and it goes on from the store. */
export async function recoverTree(context: RunContext): Promise<TreeProgress> {
  const tree = emptyTree(archiveOf(context));
  for (const number of await journalOf(context).nodes.numbers())
    addMark(tree, markOf(await readNode(context, number)), treeSpecOf(context).brief.direction);
  return { tree, unfinished: await journalOf(context).unfinished() };
}
