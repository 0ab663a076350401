import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/status';
import type { Direction, NodeRecord, Stage } from '../../core/tree/node';
import { RunRecords } from '../../infra/runs/run-records';
import { FILE, fileOf, loadFiles, overlay, typeOf, type FileTree } from '../../infra/sandbox/file-tree';
import type { Archive } from '../../infra/store/archive';

export interface NodeOutline {
  number: number;
  parent: number | null;
  stage: Stage;
  /** Null for a buggy node. */
  score: number | null;
}

export interface TreeNode
  extends NodeOutline, Pick<NodeRecord, 'plan' | 'output' | 'exception' | 'analysis'> {
  code: string;
}

/** What `method: tree` adds to a run's result. */
export interface TreeResult {
  /** Null while no node has a score. With `rerun`, `score` is from the node's second run. */
  best: { node: number; score: number; searchScore: number; rerun: boolean } | null;
  /** `outline` has the seed, the best and the latest nodes. */
  tree: { direction: Direction; nodes: number; buggy: number; outline: NodeOutline[]; report?: string };
}

export async function treeResultOf(
  archive: Archive,
  stored: NonNullable<StoredStatus['tree']>,
): Promise<TreeResult> {
  const { best, report, marks, direction, nodes, buggy } = stored;
  const outline = marks.map(({ number, parent, stage, score }) => ({ number, parent, stage, score }));
  return {
    best: best
      ? { node: best.node, score: best.score, searchScore: best.searchScore, rerun: best.rerun }
      : null,
    tree: { direction, nodes, buggy, outline, report: report && (await archive.text(report)) },
  };
}

export async function readNodes(archive: Archive, run: string, only?: number): Promise<TreeNode[]> {
  const records = new RunRecords(archive, run);
  const found: TreeNode[] = [];
  for (const wanted of only === undefined ? await records.nodes.numbers() : [only]) {
    const record = await records.node(wanted);
    if (record === undefined) continue;
    const { number, parent, stage, score, plan, output, exception, analysis } = record;
    found.push({
      number,
      parent,
      stage,
      score,
      plan,
      output,
      exception,
      analysis,
      code: await archive.text(record.code),
    });
  }
  return found;
}

/** The files that the best node left, but for the program itself, and the report. */
export async function treeOutputs(
  archive: Archive,
  { id, artifacts }: Pick<RunSpec, 'id' | 'artifacts'>,
  { tree }: Pick<StoredStatus, 'tree'>,
): Promise<FileTree> {
  const { best, report } = tree ?? {};
  const manifest =
    best && (best.rerun ? best.files : (await new RunRecords(archive, id).nodes.read(best.node))?.files);
  const programs = Object.values(artifacts).map(({ mount }) => mount);
  const files = [...(await loadFiles(archive, manifest))].filter(
    ([path, entry]) => typeOf(entry) === FILE && !programs.includes(path),
  );
  return overlay(
    new Map(files),
    new Map(report === undefined ? [] : [['report.md', fileOf(await archive.blob(report))]]),
  );
}
