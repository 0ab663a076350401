import { pick } from 'es-toolkit/object';
import type { RunSpec } from '../../../core/run/spec';
import type { StoredStatus } from '../../../core/run/stored-status';
import { FILE, fileOf, loadFiles, overlay, typeOf, type FileTree } from '../../../infra/sandbox/file-tree';
import type { Archive } from '../../../infra/store/archive';
import { NodeJournal } from '../infra/node-journal';
import { outlineOf, type NodeOutline, type NodeRecord } from '../node';

export interface TreeNode
  extends NodeOutline, Pick<NodeRecord, 'plan' | 'output' | 'exception' | 'analysis'> {
  code: string;
}

export async function readNodes(archive: Archive, run: string, only?: number): Promise<TreeNode[]> {
  const records = new NodeJournal(archive, run);
  const found: TreeNode[] = [];
  for (const wanted of only === undefined ? await records.nodes.numbers() : [only]) {
    const record = await records.node(wanted);
    if (record === undefined) continue;
    const told = pick(record, ['plan', 'output', 'exception', 'analysis']);
    found.push({ ...outlineOf(record), ...told, code: await archive.text(record.code) });
  }
  return found;
}

/** The files that the best node left, but for the program itself, and the report. */
export async function treeOutputs(
  archive: Archive,
  { id, artifacts }: Pick<RunSpec, 'id' | 'artifacts'>,
  { tree }: Partial<StoredStatus>,
): Promise<FileTree> {
  const { best, report } = tree ?? {};
  const manifest =
    best && (best.rerun ? best.files : (await new NodeJournal(archive, id).nodes.read(best.node))?.files);
  const programs = Object.values(artifacts).map(({ mount }) => mount);
  const files = [...(await loadFiles(archive, manifest))].filter(
    ([path, entry]) => typeOf(entry) === FILE && !programs.includes(path),
  );
  return overlay(
    new Map(files),
    new Map(report === undefined ? [] : [['report.md', fileOf(await archive.blob(report))]]),
  );
}
