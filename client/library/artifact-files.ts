import type { Hash } from '../../core/names';
import type { ArtifactSpec } from '../../core/run/spec';
import { fileOf, movedUnder, type FileTree } from '../../infra/sandbox/file-tree';
import { unpackFolder } from '../../infra/sandbox/host-files';
import type { Archive } from '../../infra/store/archive';

/** One version of an artifact as files, under the name that it is exported by. */
export async function filesOf(
  archive: Archive,
  { strategy, fileName }: Pick<ArtifactSpec, 'strategy' | 'fileName'>,
  blob: Hash,
): Promise<FileTree> {
  if (strategy !== 'file-tree') return new Map([[fileName, fileOf(await archive.blob(blob))]]);
  return movedUnder(fileName, await unpackFolder(archive, await archive.text(blob)));
}
