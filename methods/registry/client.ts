// What methods add to planning a run and to reading one.
import type { MethodOptions, MethodPlan, MethodPlanning } from '../../client/planning/plan-method';
import type { MethodName } from '../../core/method/extensions';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import type { FileTree } from '../../infra/sandbox/file-tree';
import type { Archive } from '../../infra/store/archive';
import { planFamily } from '../decide/client/plan';
import { planPopulation } from '../population/client/plan';
import { readNodes, treeOutputs, type TreeNode } from '../tree/client/nodes';
import { planTree } from '../tree/client/plan';

export type { TreeNode };

interface ClientPart {
  plan(planning: MethodPlanning, options: MethodOptions): Promise<MethodPlan>;
  /** Files that are exported beside the artifacts. */
  outputs?(
    archive: Archive,
    spec: Pick<RunSpec, 'id' | 'artifacts'>,
    status: StoredStatus,
  ): Promise<FileTree>;
  nodes?(archive: Archive, run: string, only?: number): Promise<TreeNode[]>;
}

export const CLIENT_PARTS: Partial<Record<MethodName, ClientPart>> = {
  tree: { plan: planTree, outputs: treeOutputs, nodes: readNodes },
  population: { plan: planPopulation },
  decide: { plan: planFamily },
};
