import { createTwoFilesPatch } from 'diff';
import type { Declaration, Head, Revision } from '../../core/artifacts/artifact';
import { own } from '../../core/collections';
import type { FileTree } from '../../infra/sandbox/file-tree';
import type { Archive } from '../../infra/store/archive';
import { filesOf } from './artifact-files';

export interface ArtifactDiff {
  artifact: string;
  from: number | null;
  to: number | null;
  /** A unified diff. */
  patch: string;
}

/** @internal */
export async function diffHeads(
  archive: Archive,
  declarations: Record<string, Declaration>,
  before: Head,
  after: Head,
): Promise<ArtifactDiff[]> {
  const diffs: ArtifactDiff[] = [];
  for (const artifact of Object.keys({ ...before, ...after })) {
    const [old, now] = [own(before, artifact), own(after, artifact)];
    if (old?.blob === now?.blob) continue;
    const naming = { strategy: own(declarations, artifact)?.strategy ?? 'single-slot', fileName: artifact };
    const filesAt = async (revision?: Revision): Promise<FileTree> =>
      revision ? filesOf(archive, naming, revision.blob) : new Map();
    const [oldFiles, newFiles] = [await filesAt(old), await filesAt(now)];
    const patches = [...new Set([...oldFiles.keys(), ...newFiles.keys()])].sort().flatMap((path) => {
      const [oldText = '', newText = ''] = [oldFiles, newFiles].map((files) =>
        files.get(path)?.content.toString(),
      );
      if (oldText === newText && oldFiles.has(path) === newFiles.has(path)) return [];
      const nameAt = (revision?: Revision): string => `${path}@${revision?.version ?? 0}`;
      return createTwoFilesPatch(nameAt(old), nameAt(now), oldText, newText).replace(/^=+\n/, '');
    });
    diffs.push({ artifact, from: old?.version ?? null, to: now?.version ?? null, patch: patches.join('') });
  }
  return diffs;
}
